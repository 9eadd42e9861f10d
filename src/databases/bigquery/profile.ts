import { type ProfileConnection, type ProfileOutput, queryString } from '../profile.js';

/** For each of dbt-bigquery's methods, the URL's parameters. */
const METHODS: Readonly<Record<string, (output: ProfileOutput) => Record<string, string | undefined>>> = {
  oauth: () => ({}),
  'service-account': (output) => ({ keyfile: output.path('keyfile') ?? output.required('keyfile') }),
  'service-account-json'(output) {
    const key = output.nested('keyfile_json') ?? output.required('keyfile_json');
    return { keyfile_json: typeof key === 'string' ? fromBase64(key) : JSON.stringify(key, withLineBreaks) };
  },
  'oauth-secrets'(output) {
    if (output.text('refresh_token') === undefined) return { token: output.required('token') };
    const secrets = ['refresh_token', 'client_id', 'client_secret'].map((key) => [key, output.required(key)]);
    return { keyfile_json: JSON.stringify({ type: 'authorized_user', ...Object.fromEntries(secrets) }) };
  },
};

export function bigqueryProfile(output: ProfileOutput): ProfileConnection {
  const method = output.required('method');
  if (!Object.hasOwn(METHODS, method))
    output.refuse('method', `'method' must be one of ${Object.keys(METHODS).join(', ')}.`);
  if (output.text('impersonate_service_account')) {
    output.refuse(
      'impersonate_service_account',
      'rowgate takes no account to impersonate. Remove it, use the method oauth, and run: gcloud auth application-default login --impersonate-service-account ACCOUNT',
    );
  }
  const [project, dataset] = [output.required('project', 'database'), output.required('dataset', 'schema')];
  const shown = Object.fromEntries(['location', 'execution_project'].map((key) => [key, output.text(key)]));
  const query = queryString({
    ...shown,
    maximum_bytes_billed: output.text('maximum_bytes_billed'),
    api_endpoint: output.text('api_endpoint'),
    ...METHODS[method]!(output),
  });
  return {
    url: `bigquery://${project}/${dataset}${query}`,
    target: { project, database: project, dataset, schema: dataset, method, ...shown },
  };
}

/** dbt takes the key as JSON text too, plain or in Base64. */
function fromBase64(key: string): string {
  return key.trimStart().startsWith('{') ? key : Buffer.from(key, 'base64').toString();
}

/** A private key that came through an environment variable often has `\n` for its line breaks. */
function withLineBreaks(name: string, value: unknown): unknown {
  return name === 'private_key' && typeof value === 'string' ? value.replaceAll('\\n', '\n') : value;
}
