import { RowgateError } from '../data/errors.js';
import type { SqlDialect } from '../sql/dialect.js';
import { bigquery } from './bigquery/dialect.js';
import type { ConnectOptions, Database, LoadableDatabase } from './database.js';
import { duckdb } from './duckdb/dialect.js';
import { databricks, databricksHive, iomete } from './lakehouses/dialect.js';
import { postgres } from './postgres/dialect.js';
import { snowflake } from './snowflake/dialect.js';
import { spark } from './spark/dialect.js';
import { refuseUrlAsPath, withoutSecrets } from './url.js';

export async function connect(url: string, options: ConnectOptions = {}): Promise<Database> {
  if (/^sc:/i.test(url)) return (await import('./spark/driver.js')).openSpark(url, options);
  const database = await connectLoadable(url, options);
  if (database) return database;
  throw new RowgateError(
    `Can't connect to ${withoutSecrets(url)}: it is not a database URL that rowgate knows. Use duckdb:FILE, postgres://USER@HOST/DATABASE or sc://HOST:PORT.`,
  );
}

/** Undefined unless the URL names an engine that rows can be loaded into. */
export async function connectLoadable(
  url: string,
  options: ConnectOptions = {},
): Promise<LoadableDatabase | undefined> {
  const duckdb = /^duckdb:(?:\/\/)?(.*)$/is.exec(url);
  if (duckdb) {
    if (!duckdb[1]) throw new RowgateError('duckdb: names no file. Write it as duckdb:FILE.');
    refuseUrlAsPath(duckdb[1], 'Write it as duckdb:FILE.');
    return (await import('./duckdb/driver.js')).openDuckdb(duckdb[1], options);
  }
  // Keywords after a URL would be taken for the database's name, which the server's refusal quotes.
  if (/^postgres(?:ql)?:\/\/(?!.*\s\w*password\s*=)/is.test(url))
    return (await import('./postgres/driver.js')).openPostgres(url, options);
  return undefined;
}

const DIALECTS = {
  duckdb,
  postgres,
  spark,
  snowflake,
  bigquery,
  databricks,
  'databricks-hive': databricksHive,
  iomete,
};

export type DialectName = keyof typeof DIALECTS;
export const DIALECT_NAMES = Object.keys(DIALECTS) as readonly DialectName[];

export function dialectFor(name: DialectName): SqlDialect {
  return DIALECTS[name];
}
