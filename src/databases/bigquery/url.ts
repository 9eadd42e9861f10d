import { readFileSync } from 'node:fs';
import { RowgateError } from '../../data/errors.js';

/** The parameters have the names that dbt's profiles give them. */
const PARAMETERS = [
  'location',
  'keyfile',
  'keyfile_json',
  'token',
  'execution_project',
  'maximum_bytes_billed',
  'api_endpoint',
] as const;

type Parameters = Partial<Record<(typeof PARAMETERS)[number], string>>;

/** An old project's id starts with its domain. */
const PROJECT = '(?:[a-z\\d.-]+:)?[a-z][a-z\\d-]*';
const URL_FORM = new RegExp(`^bigquery://(${PROJECT})(?:/(\\w+))?/?(?:\\?(.*))?$`, 'is');
const SAFE_ENDPOINT = /^(?:https:\/\/[\w.-]+|http:\/\/(?:localhost|127\.0\.0\.1|\[::1\]))(?::\d+)?(?:\/[\w./-]*)?$/i;

export interface BigQueryTarget {
  /** The URL without its parameters. */
  readonly label: string;
  /** Holds the datasets. */
  readonly project: string;
  readonly dataset: string | undefined;
  /** Runs the jobs, and pays for them. */
  readonly executionProject: string;
  readonly location: string | undefined;
  readonly maximumBytesBilled: string | undefined;
  readonly endpoint: string | undefined;
  /** With neither a key nor a token, the application default credentials are used. */
  readonly key: Readonly<Record<string, unknown>> | undefined;
  readonly token: string | undefined;
}

/** No message quotes the URL, since a misplaced secret could be anywhere in it. */
export function parseBigQueryUrl(url: string): BigQueryTarget {
  const [, project, dataset, query] = URL_FORM.exec(url.trim()) ?? [];
  if (project === undefined) refuse('it must have the form bigquery://PROJECT or bigquery://PROJECT/DATASET');
  const given = parametersOf(query);
  const { location, token, execution_project = project, maximum_bytes_billed, api_endpoint } = given;
  if ([given.keyfile, given.keyfile_json, token].filter(Boolean).length > 1)
    refuse('give only one of keyfile, keyfile_json and token');
  const check = (name: keyof Parameters, form: RegExp, wanted: string): void => {
    if (given[name] !== undefined && !form.test(given[name])) refuse(`${name} must be ${wanted}`);
  };
  check('location', /^[a-z\d-]+$/i, 'a name such as EU or us-east1');
  check('token', /^[!-~]+$/, 'an access token, with no spaces');
  check('execution_project', new RegExp(`^${PROJECT}$`, 'i'), "a project's id");
  check('maximum_bytes_billed', /^\d+$/, 'a whole number');
  check('api_endpoint', SAFE_ENDPOINT, 'an https:// address, unless it is on this machine');
  return {
    label: `bigquery://${project}${dataset ? `/${dataset}` : ''}`,
    project,
    dataset,
    executionProject: execution_project,
    location,
    maximumBytesBilled: maximum_bytes_billed,
    endpoint: api_endpoint,
    key: keyOf(given),
    token,
  };
}

/** Not `URLSearchParams`, which would turn each `+` of a private key into a space. */
function parametersOf(query = ''): Parameters {
  const entries = query
    .split('&')
    .filter(Boolean)
    .map((pair) => {
      const [, name = '', value = ''] = /^(\w+)=(.*)$/s.exec(pair) ?? [];
      if (!PARAMETERS.some((known) => known === name))
        refuse(`it has a parameter that is none of ${PARAMETERS.join(', ')}`);
      // An unset variable in a shell must not fall back to someone else's credentials.
      if (value === '') refuse(`${name} is empty`);
      try {
        return [name, decodeURIComponent(value)];
      } catch {
        return refuse(`${name} has a % that starts no escape. Write it as %25`);
      }
    });
  return Object.fromEntries(entries);
}

function keyOf({ keyfile, keyfile_json }: Parameters): BigQueryTarget['key'] {
  const json = keyfile === undefined ? keyfile_json : readKeyFile(keyfile);
  if (json === undefined) return undefined;
  try {
    const key = JSON.parse(json);
    if (typeof key.type === 'string' || typeof key.private_key === 'string') return key;
  } catch {
    // The parser's message would quote a piece of the key.
  }
  return refuse(`${keyfile === undefined ? 'keyfile_json' : 'keyfile'} must hold a key in JSON, as Google issues it`);
}

function readKeyFile(path: string): string {
  try {
    return readFileSync(path, 'utf8').replace(/^\uFEFF/, '');
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    return refuse(`the file that keyfile names can't be read (${code}). For the key itself, use keyfile_json`);
  }
}

function refuse(reason: string): never {
  throw new RowgateError(`Can't use the BigQuery URL: ${reason}.`);
}
