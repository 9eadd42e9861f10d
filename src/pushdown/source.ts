import { RowgateError } from '../data/errors.js';
import type { TextRow } from '../data/value.js';
import type { DatabaseCatalog } from '../databases/database.js';
import {
  allRows,
  applySettings,
  type ConnectOptions,
  type Database,
  DatabaseError,
  type QueryResult,
} from '../databases/database.js';
import { connect } from '../databases/registry.js';
import type { SqlDialect } from '../sql/dialect.js';
import { refusal, refuseUnlessReading } from '../sql/only-reads.js';
import { describeExcess, fitsStatement } from '../sql/statement-size.js';

/** A database ignores a cancellation that arrives just before its statement does. */
const CANCEL_AGAIN_MS = 250;

/** The database under test. Once the signal is aborted, its running statement is cancelled and no other starts. */
export class SourceDatabase implements Database {
  readonly catalog: DatabaseCatalog;
  readonly label: string;
  readonly dialect: SqlDialect;
  private exclusive = false;
  private cancelling: NodeJS.Timeout | undefined;

  private constructor(
    private readonly database: Database,
    private readonly signal: AbortSignal | undefined,
    private readonly canWrite: boolean,
  ) {
    this.catalog = database.catalog;
    this.label = database.label;
    this.dialect = database.dialect;
    signal?.addEventListener('abort', this.onAbort);
  }

  static async open(url: string, options: ConnectOptions, signal: AbortSignal | undefined): Promise<SourceDatabase> {
    const database = await connect(url, options).catch((error: unknown) => {
      throw error instanceof DatabaseError
        ? new RowgateError(error.message, { code: 'ENVIRONMENT_FAILED', cause: error })
        : error;
    });
    const source = new SourceDatabase(database, signal, !options.readOnly);
    const { preamble, beforeWriting } = source.dialect;
    await applySettings(database, beforeWriting && !options.readOnly ? [...preamble, beforeWriting] : preamble);
    return source;
  }

  execute(sql: string): Promise<void> {
    return this.send(sql, () => this.database.execute(sql));
  }

  async query(sql: string): Promise<QueryResult> {
    const { columns, rows } = await this.send(sql, () => this.database.query(sql));
    return { columns, rows: this.chunks(rows) };
  }

  /** The only row of a result, by column name. Some databases give an unquoted name in capitals. */
  async figures(sql: string): Promise<ReadonlyMap<string, string | null>> {
    const { columns, rows } = await this.query(sql);
    const found = new Map<string, string | null>();
    for await (const chunk of rows)
      for (const row of chunk)
        for (const [index, { name }] of columns.entries()) found.set(name.toLowerCase(), row[index]!);
    return found;
  }

  rows(sql: string): Promise<TextRow[]> {
    return allRows(this, sql);
  }

  /** Throws a `TestError` unless a user's SQL is one query that only reads: only tables, unless it `isOwn`. */
  async refuseUnlessReading(sql: string, isOwn = false): Promise<void> {
    refuseUnlessReading(sql, this.dialect, isOwn);
    if (isOwn) return;
    const use = await this.catalog.unsafeUse?.(this, sql, this.canWrite);
    if (use !== undefined) throw refusal(use);
  }

  async transaction(step: 'begin' | 'COMMIT' | 'ROLLBACK'): Promise<void> {
    if (this.dialect.can.transactions !== 'all') return;
    const { begin, beginExclusive = begin } = this.dialect;
    await this.execute(step !== 'begin' ? step : this.exclusive ? beginExclusive : begin);
  }

  /** Makes the transaction wait for other runs that create, drop or delete, where the database has a way to. */
  excludeOtherWriters(): void {
    this.exclusive = true;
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
    let isAsking = false;
    const cancel = async (): Promise<void> => {
      if (isAsking) return;
      isAsking = true;
      await this.cancel().catch(() => {});
      isAsking = false;
    };
    void cancel();
    this.cancelling = setInterval(cancel, CANCEL_AGAIN_MS);
  };

  private async send<T>(sql: string, action: () => Promise<T>): Promise<T> {
    this.signal?.throwIfAborted();
    if (!fitsStatement(sql, this.dialect))
      throw new DatabaseError(`The statement ${describeExcess(sql, this.dialect)}.`);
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

/** The database's message on one line, without its excerpt of the generated SQL. */
export function shortMessage({ message }: DatabaseError): string {
  return message.replace(/\s*\nLINE \d+:.*/s, '').replaceAll(/\s*\n\s*/g, ' ');
}
