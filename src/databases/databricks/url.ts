import { RowgateError } from '../../data/errors.js';
import { readDeadline } from '../spark/url.js';

export type Credentials = { readonly token: string } | { readonly clientId: string; readonly clientSecret: string };

export interface DatabricksTarget {
  readonly label: string;
  readonly host: string;
  readonly port: number;
  /** The compute's HTTP path, as its connection details show it. */
  readonly path: string;
  readonly workspace: string | undefined;
  /** Undefined for a SQL warehouse. */
  readonly cluster: string | undefined;
  readonly catalog: string | undefined;
  readonly credentials: Credentials;
  readonly deadlineMs: number;
}

const WAREHOUSE = /^\/sql\/1\.0\/(?:warehouses|endpoints)\/[\w-]+$/;
const CLUSTER = /^\/sql\/protocolv1\/o\/(\d+)\/([\w-]+)$/;
const PARAMETERS = ['catalog', 'token', 'client_id', 'client_secret', 'deadline', 'o'];

export function isHttpPath(path: string): boolean {
  return WAREHOUSE.test(path) || CLUSTER.test(path);
}

/** Its messages never quote the URL: one that does not parse could hold its token anywhere. */
export function parseDatabricksUrl(text: string): DatabricksTarget {
  const url = URL.canParse(text) ? new URL(text.replaceAll('+', '%2B')) : undefined;
  const path = url?.pathname.replace(/\/$/, '') ?? '';
  if (!url?.hostname || url.username || url.password || url.hash || !isHttpPath(path)) {
    throw new RowgateError(
      "The Databricks URL can't be read. Write it as databricks://HOST/sql/1.0/warehouses/ID, or for a cluster as databricks://HOST/sql/protocolv1/o/WORKSPACE/ID, and add any token as ?token=TOKEN.",
    );
  }
  if ([...url.searchParams.keys()].some((name) => !PARAMETERS.includes(name)))
    throw new RowgateError(`The Databricks URL has an unknown parameter. It takes ${PARAMETERS.join(', ')}.`);
  const given = (name: string): string | undefined => url.searchParams.get(name) || undefined;
  const [, workspace = given('o'), cluster] = CLUSTER.exec(path) ?? [];
  const label = `databricks://${url.host}${path}`;
  // The URL's credentials come before any in the environment.
  const credentials =
    credentialsIn(given) ?? credentialsIn((name) => given(name) ?? process.env[`DATABRICKS_${name.toUpperCase()}`]);
  if (!credentials) {
    throw new RowgateError(
      `Can't connect to ${label}: it needs credentials. Set DATABRICKS_TOKEN, or DATABRICKS_CLIENT_ID and DATABRICKS_CLIENT_SECRET.`,
    );
  }
  if ('token' in credentials && !/^[!-~]+$/.test(credentials.token))
    throw new RowgateError(
      'The Databricks token has a space, a line break or a character beyond ASCII. Copy it again.',
    );
  return {
    label,
    host: url.hostname,
    port: Number(url.port || 443),
    path,
    workspace,
    cluster,
    catalog: given('catalog'),
    credentials,
    deadlineMs: readDeadline(given('deadline'), 'Databricks'),
  };
}

function credentialsIn(read: (name: string) => string | undefined): Credentials | undefined {
  const [token, clientId, clientSecret] = ['token', 'client_id', 'client_secret'].map((name) => read(name)?.trim());
  if (token) return { token };
  return clientId && clientSecret ? { clientId, clientSecret } : undefined;
}
