import type { ProfileConnection, ProfileOutput } from '../profile.js';

/** Of dbt's methods, only `session` can use Spark Connect. */
export function sparkProfile(output: ProfileOutput): ProfileConnection {
  return { url: remoteUrl(output, 'method'), target: { host: output.text('host'), schema: output.required('schema') } };
}

/**
 * PySpark takes its URL from a setting or the environment.
 * @param key Where an error points.
 */
export function remoteUrl(output: ProfileOutput, key: string): string {
  const parameters = output.nested('server_side_parameters') as Record<string, unknown> | undefined;
  const url = parameters?.['spark.remote'] ?? process.env.SPARK_REMOTE;
  if (typeof url === 'string' && url.startsWith('sc://')) return url;
  return output.refuse(
    key,
    'rowgate reaches Spark through Spark Connect only. Set SPARK_REMOTE, or spark.remote under server_side_parameters, to sc://HOST:PORT.',
  );
}
