import { RowgateError } from '../data/errors.js';
import type { ConnectOptions, Database, LoadableDatabase } from './database.js';
import { refuseUrlAsPath, withoutSecrets } from './url.js';

export { isDatabaseUrl } from './url.js';

export async function connect(url: string, options: ConnectOptions = {}): Promise<Database> {
  if (/^sc:/i.test(url)) return (await import('./spark/spark.js')).openSpark(url, options);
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
    return (await import('./duckdb.js')).openDuckdb(duckdb[1], options);
  }
  // Keywords after a URL would be taken for the database's name, which the server's refusal quotes.
  if (/^postgres(?:ql)?:\/\/(?!.*\s\w*password\s*=)/is.test(url))
    return (await import('./postgres.js')).openPostgres(url, options);
  return undefined;
}
