import type { NamedType } from '../data/data-type.js';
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
