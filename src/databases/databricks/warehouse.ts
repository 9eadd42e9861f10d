import { setTimeout as sleep } from 'node:timers/promises';
import { TEXT } from '../../data/data-type.js';
import { messageOf } from '../../data/errors.js';
import type { TextRow } from '../../data/value.js';
import type { SqlDialect } from '../../sql/dialect.js';
import { type ConnectOptions, type Database, DatabaseError, type QueryResult, requireDriver } from '../database.js';
import { sparkCatalog, startSession } from '../spark/catalog.js';
import { hideSecrets } from '../url.js';
import { databricks } from './dialect.js';
import { textColumn } from './text-columns.js';
import { tokenSource } from './tokens.js';
import type { DatabricksTarget } from './url.js';

/** The parts of @databricks/sql that are used. */
interface Driver {
  DBSQLClient: new (options: object) => Client;
}

interface Client {
  connect(options: object): Promise<unknown>;
  openSession(request: object): Promise<Session>;
  close(): Promise<void>;
}

interface Session {
  executeStatement(sql: string, options: object): Promise<Operation>;
}

interface Operation {
  finished(): Promise<void>;
  fetchChunk(options: { maxRows: number }): Promise<Record<string, unknown>[]>;
  hasMoreRows(): Promise<boolean>;
  cancel(): Promise<unknown>;
  close(): Promise<unknown>;
}

interface DriverError {
  readonly name?: string;
  /** Of an HTTP answer. */
  readonly statusCode?: number;
  /** The state in which an operation ended. */
  readonly errorCode?: string;
  readonly response?: { readonly displayMessage?: string; readonly errorMessage?: string };
}

const CHUNK_ROWS = 10_000;
const CLOSE_TIMEOUT_MS = 2000;
const FIRST_DELAY_MS = 500;
const LONGEST_DELAY_MS = 30_000;
const [TOO_MANY_REQUESTS, UNAVAILABLE] = [429, 503];
const STATEMENT_OPTIONS = {
  // Waiting for first rows would hold back the handle by which a statement is cancelled.
  maxRows: null,
  // Rows would otherwise come from cloud storage, which a firewall may not allow.
  useCloudFetch: false,
};

export async function openWarehouse(target: DatabricksTarget, options: ConnectOptions): Promise<Warehouse> {
  const { DBSQLClient } = await requireDriver<Driver>('Databricks', '@databricks/sql');
  // The driver would log to standard output.
  const database = new Warehouse(new DBSQLClient({ logger: { log() {} } }), target, options);
  await startSession(database, target.catalog);
  return database;
}

/** A SQL warehouse. The driver repeats the calls that ask about a statement, and never the one that starts it. */
class Warehouse implements Database {
  dialect: SqlDialect = databricks;
  readonly catalog = sparkCatalog;
  readonly label: string;
  private readonly tokens = new Set<string>();
  private session: Promise<Session> | undefined;
  private running: { readonly stop: AbortController; operation?: Operation } | undefined;
  private closing: Promise<void> | undefined;

  constructor(
    private readonly client: Client,
    private readonly target: DatabricksTarget,
    private readonly options: ConnectOptions,
  ) {
    this.label = target.label;
  }

  async execute(sql: string): Promise<void> {
    const operation = await this.run(sql, [TOO_MANY_REQUESTS]);
    await operation.close().catch(() => {});
  }

  async query(sql: string): Promise<QueryResult> {
    if (/^DESCRIBE\b/i.test(sql)) return this.describe(sql);
    const described = await this.describe(`DESCRIBE QUERY ${sql}`);
    const lines: TextRow[] = [];
    for await (const chunk of described.rows) lines.push(...chunk);
    const readers = lines.map(([name, type]) => textColumn(name!, type!, this.options.timezone ?? 'UTC'));
    // The driver keys a row by name, and a query may repeat one.
    const names = readers.map((_, index) => `c${index}`);
    const items = readers.map(({ asText }, index) => `${asText(names[index]!)} AS ${names[index]}`);
    const operation = await this.run(
      `SELECT ${items.join(', ')} FROM (${sql}\n) AS rowgate_fetched (${names.join(', ')})`,
    );
    return {
      columns: readers.map(({ name, type }) => ({ name, type })),
      rows: this.chunks(operation, (text, index) => readers[index]!.read(text)),
    };
  }

  async cancel(): Promise<void> {
    this.running?.stop.abort(new DatabaseError('the statement was cancelled'));
    await this.running?.operation?.cancel().catch((error: unknown) => Promise.reject(this.toDatabaseError(error)));
  }

  close(): Promise<void> {
    this.closing ??= Promise.race([
      this.client.close().catch(() => {}),
      sleep(CLOSE_TIMEOUT_MS, undefined, { ref: false }),
    ]);
    return this.closing;
  }

  /** A description is all text, and can't be a subquery. */
  private async describe(sql: string): Promise<QueryResult> {
    const columns = ['name', 'value', 'comment'].map((name) => ({ name, type: TEXT }));
    return { columns, rows: this.chunks(await this.run(sql), (text) => text) };
  }

  /** @param busy The HTTP statuses after which it is sent again. After a 503, a write may have been taken. */
  private async run(sql: string, busy = [TOO_MANY_REQUESTS, UNAVAILABLE]): Promise<Operation> {
    const running: NonNullable<Warehouse['running']> = { stop: new AbortController() };
    const { signal } = running.stop;
    this.running = running;
    try {
      this.session ??= this.openSession(signal);
      const session = await this.session;
      const operation = await this.unlessBusy(busy, signal, () => session.executeStatement(sql, STATEMENT_OPTIONS));
      running.operation = operation;
      if (signal.aborted) await operation.cancel();
      await operation.finished();
      return operation;
    } catch (error) {
      const failure = this.toDatabaseError(signal.reason ?? error, running.operation !== undefined);
      if (!failure.connectionLost) await running.operation?.close().catch(() => {});
      throw failure;
    } finally {
      this.running = undefined;
    }
  }

  private async openSession(signal: AbortSignal): Promise<Session> {
    const { host, port, path, workspace, deadlineMs } = this.target;
    const nextToken = tokenSource(this.target);
    const authenticate = async (): Promise<object> => {
      const token = await nextToken();
      this.tokens.add(token);
      return { Authorization: `Bearer ${token}` };
    };
    await this.client.connect({
      host,
      port,
      path: workspace ? `${path}?o=${workspace}` : path,
      authType: 'custom',
      provider: { authenticate },
      userAgentEntry: 'rowgate',
      telemetryEnabled: false,
      socketTimeout: deadlineMs,
      retriesTimeout: deadlineMs,
    });
    const { tag } = this.options;
    const queryTags = {
      app: 'rowgate',
      ...(tag && { configuration_id: tag.configurationId }),
      ...(tag?.processingId && { processing_id: tag.processingId }),
    };
    return this.unlessBusy([TOO_MANY_REQUESTS, UNAVAILABLE], signal, () => this.client.openSession({ queryTags }));
  }

  /** A warehouse turns calls away while it starts, or has too many. */
  private async unlessBusy<T>(busy: readonly number[], signal: AbortSignal, call: () => Promise<T>): Promise<T> {
    const deadline = Date.now() + this.target.deadlineMs;
    for (let delay = FIRST_DELAY_MS; ; delay = Math.min(delay * 2, LONGEST_DELAY_MS)) {
      try {
        return await call();
      } catch (error) {
        if (!busy.includes((error as DriverError).statusCode ?? 0) || Date.now() + delay > deadline) throw error;
        await sleep(delay, undefined, { signal });
      }
    }
  }

  private async *chunks(
    operation: Operation,
    read: (text: string, index: number) => string | null,
  ): AsyncGenerator<TextRow[]> {
    try {
      do {
        const rows = await operation.fetchChunk({ maxRows: CHUNK_ROWS });
        yield rows.map((row) =>
          Object.values(row).map((cell, index) => (cell === null ? null : read(String(cell), index))),
        );
      } while (await operation.hasMoreRows());
    } catch (error) {
      throw this.toDatabaseError(error);
    } finally {
      await operation.close().catch(() => {});
    }
  }

  /**
   * Unless the warehouse itself refused the statement, its fate is unknown.
   * @param hasStarted A token may then expire while the statement goes on.
   */
  private toDatabaseError(error: unknown, hasStarted = false): DatabaseError {
    if (error instanceof DatabaseError) return error;
    const { name, statusCode, errorCode, response } = error as DriverError;
    if (statusCode === 401 || statusCode === 403)
      return new DatabaseError(
        `HTTP ${statusCode}: the credentials were refused, or may not use this warehouse`,
        hasStarted,
      );
    // A stack trace or a plan follows the first line.
    const text = (response?.displayMessage ?? response?.errorMessage ?? messageOf(error)).trim().split('\n')[0]!;
    const message = text.replace(/^.*?Error running query: (?:\[[\w.]+\] )?(?:[\w.]+: )?/, '');
    const isRefusal =
      (name === 'Status Error' && !/Invalid \w+Handle/.test(message)) ||
      ['ERROR', 'TIMEOUT', 'CANCELED'].includes(errorCode ?? '');
    return new DatabaseError(hideSecrets(message, [...this.tokens]), !isRefusal);
  }
}
