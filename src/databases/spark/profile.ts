import type { ProfileConnection, ProfileOutput } from '../profile.js';

/** Of dbt's methods, only `session` can use Spark Connect. PySpark then takes the URL from a setting or the environment. */
export function sparkProfile(output: ProfileOutput): ProfileConnection {
  const parameters = output.nested('server_side_parameters') as Record<string, unknown> | undefined;
  const url = parameters?.['spark.remote'] ?? process.env.SPARK_REMOTE;
  if (typeof url !== 'string' || !url.startsWith('sc://')) {
    output.refuse(
      'method',
      'rowgate reaches Spark through Spark Connect only. Set SPARK_REMOTE, or spark.remote under server_side_parameters, to sc://HOST:PORT.',
    );
  }
  return { url, target: { host: output.text('host'), schema: output.required('schema') } };
}
