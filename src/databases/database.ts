import type { NamedType } from '../data/data-type.js';
import { messageOf, RowgateError } from '../data/errors.js';
import type { TextRow } from '../data/value.js';

export type Engine = 'duckdb' | 'postgres' | 'spark';

export interface ConnectOptions {
  readonly readOnly?: boolean | undefined;
  /** The zone in which results spell instants. Default: UTC. */
  readonly timezone?: string | undefined;
}

export interface QueryResult {
  readonly columns: readonly NamedType[];
  /** In chunks, so that a large result is never held whole. It must be read to its end, or left by `break`. */
  readonly rows: AsyncIterable<readonly TextRow[]>;
}

/** One connection. The engine's refusals are `DatabaseError`s, and no message holds a password. */
export interface Database {
  readonly engine: Engine;
  /** The URL without its secrets. */
  readonly label: string;
  execute(sql: string): Promise<void>;
  query(sql: string): Promise<QueryResult>;
  /** Stops the running statement. */
  cancel(): Promise<void>;
  close(): Promise<void>;
}

export interface LoadableDatabase extends Database {
  /**
   * Adds rows by the engine's bulk path, within the open transaction if there is one.
   * The schema `pg_temp` means the connection's temporary tables, on either engine.
   */
  load(table: { schema: string; name: string }, columns: readonly string[], rows: readonly TextRow[]): Promise<void>;
}

export class DatabaseError extends Error {
  override readonly name: string = 'DatabaseError';

  constructor(
    message: string,
    /** The statement may or may not have taken effect, and a new connection may succeed. */
    readonly connectionLost = false,
  ) {
    super(message);
  }
}

/** For a result that is known to be small. */
export async function allRows(database: Database, sql: string): Promise<TextRow[]> {
  const rows: TextRow[] = [];
  for await (const chunk of (await database.query(sql)).rows) for (const row of chunk) rows.push(row);
  return rows;
}

/** Standard SQL quoting, which DuckDB and PostgreSQL share. */
export function quoteName(...parts: readonly string[]): string {
  return parts.map((part) => `"${part.replaceAll('"', '""')}"`).join('.');
}

export function quoteText(text: string): string {
  return `'${text.replaceAll("'", "''")}'`;
}

/** Drivers are optional dependencies, so one may be absent. */
export async function importDriver<T>(engine: string, packages: string, load: () => Promise<T>): Promise<T> {
  try {
    return await load();
  } catch (error) {
    const cause = messageOf(error).split('\n')[0];
    throw new RowgateError(`The ${engine} driver can't be loaded (${cause}). Install it: npm install ${packages}`);
  }
}
