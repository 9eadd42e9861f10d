import { RowgateError } from '../data/errors.js';
import type { TextRow } from '../data/value.js';
import { allRows, type ConnectOptions, type Database, DatabaseError, type QueryResult } from '../databases/database.js';
import { connect, dialectFor } from '../databases/registry.js';
import { ADVISORY_LOCK } from '../export/database/session.js';
import type { SqlDialect } from '../sql/dialect.js';

/** An engine ignores a cancellation that arrives just before its statement does. */
const CANCEL_AGAIN_MS = 250;

/** The database under test. Once the signal is aborted, its running statement is cancelled and no other starts. */
export class SourceDatabase implements Database {
  readonly engine: Database['engine'];
  readonly label: string;
  readonly dialect: SqlDialect;
  private exclusive = false;
  private cancelling: NodeJS.Timeout | undefined;

  private constructor(
    private readonly database: Database,
    private readonly signal: AbortSignal | undefined,
  ) {
    this.engine = database.engine;
    this.label = database.label;
    this.dialect = dialectFor(database.engine);
    signal?.addEventListener('abort', this.onAbort);
  }

  static async open(url: string, options: ConnectOptions, signal: AbortSignal | undefined): Promise<SourceDatabase> {
    const database = await connect(url, options).catch((error: unknown) => {
      throw error instanceof DatabaseError ? new RowgateError(error.message, { cause: error }) : error;
    });
    const source = new SourceDatabase(database, signal);
    // A managed service may forbid a setting, having fixed it already.
    for (const setting of source.dialect.preamble) await database.execute(setting).catch(() => {});
    // Closing would checkpoint anyway. Doing it at the commit spares writing the rows to the log first.
    if (database.engine === 'duckdb' && !options.readOnly)
      await database.execute("SET checkpoint_threshold = '1KB'").catch(() => {});
    return source;
  }

  execute(sql: string): Promise<void> {
    return this.unlessAborted(() => this.database.execute(sql));
  }

  async query(sql: string): Promise<QueryResult> {
    const { columns, rows } = await this.unlessAborted(() => this.database.query(sql));
    return { columns, rows: this.chunks(rows) };
  }

  /** The only row of a result, by column name. */
  async figures(sql: string): Promise<ReadonlyMap<string, string | null>> {
    const { columns, rows } = await this.query(sql);
    const found = new Map<string, string | null>();
    for await (const chunk of rows)
      for (const row of chunk) for (const [place, { name }] of columns.entries()) found.set(name, row[place]!);
    return found;
  }

  async columnsOf(relation: string): Promise<QueryResult['columns']> {
    const { columns, rows } = await this.query(`SELECT * FROM ${relation} AS rowgate_described LIMIT 0`);
    for await (const _ of rows);
    return columns;
  }

  rows(sql: string): Promise<TextRow[]> {
    return allRows(this, sql);
  }

  async transaction(step: 'begin' | 'COMMIT' | 'ROLLBACK'): Promise<void> {
    if (this.dialect.can.transactions === 'none') return;
    const { begin } = this.dialect;
    await this.execute(step !== 'begin' ? step : this.exclusive ? afterOtherWriters(begin) : begin);
  }

  /** In PostgreSQL, the transaction will wait until no other run is creating, dropping or deleting, and keep them waiting. */
  excludeOtherWriters(): void {
    this.exclusive = this.engine === 'postgres';
  }

  cancel(): Promise<void> {
    return this.database.cancel();
  }

  /** An open transaction ends with the connection. */
  close(): Promise<void> {
    this.signal?.removeEventListener('abort', this.onAbort);
    clearInterval(this.cancelling);
    return this.database.close();
  }

  private readonly onAbort = (): void => {
    const cancel = (): void => void this.cancel().catch(() => {});
    cancel();
    this.cancelling = setInterval(cancel, CANCEL_AGAIN_MS);
  };

  private async unlessAborted<T>(action: () => Promise<T>): Promise<T> {
    this.signal?.throwIfAborted();
    try {
      return await action();
    } catch (error) {
      this.signal?.throwIfAborted();
      throw error;
    }
  }

  private async *chunks(rows: QueryResult['rows']): AsyncGenerator<readonly TextRow[]> {
    try {
      for await (const chunk of rows) {
        this.signal?.throwIfAborted();
        yield chunk;
      }
    } catch (error) {
      this.signal?.throwIfAborted();
      throw error;
    }
  }
}

/**
 * The wait must come before the snapshot, which would otherwise miss what the others wrote. So the session takes the lock
 * and hands it to the transaction, all in one message, during which a pooler can't give the session to another client.
 */
function afterOtherWriters(begin: string): string {
  return `BEGIN; SELECT pg_advisory_lock(${ADVISORY_LOCK}); COMMIT;
    ${begin}; SELECT pg_advisory_xact_lock(${ADVISORY_LOCK}), pg_advisory_unlock(${ADVISORY_LOCK})`;
}

/** The engine refused one statement, and can take another. */
export function isStatementError(error: unknown): error is DatabaseError {
  return error instanceof DatabaseError && !error.connectionLost;
}

/** Without the engine's excerpt, which is of SQL that the user did not write. */
export function shortMessage({ message }: DatabaseError): string {
  return message.replace(/\s*\nLINE \d+:.*/s, '').replaceAll(/\s*\n\s*/g, ' ');
}
