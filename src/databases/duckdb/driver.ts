import type { DuckDBConnection, DuckDBResult } from '@duckdb/node-api';
import { messageOf, RowgateError } from '../../data/errors.js';
import type { TextRow } from '../../data/value.js';
import type { WriteSession } from '../database.js';
import { type ConnectOptions, DatabaseError, type LoadableDatabase, type QueryResult } from '../database.js';
import { refuseUrlAsPath, withoutSecrets } from '../url.js';
import { duckdbCatalog } from './catalog.js';
import { duckdb } from './dialect.js';
import { type InstanceLease, type InstanceOptions, leaseInstance, loadBindings, loadDuckdb } from './instances.js';
import { DuckdbSession } from './session.js';
import { type DuckdbColumn, duckdbColumn } from './types.js';
import { VectorAppender } from './vector-appender.js';

export interface DuckdbDatabase extends LoadableDatabase {
  /** The table's columns must not change until the appender is closed. */
  vectorAppender(schema: string, table: string): Promise<VectorAppender>;
}

/** Opens `duckdb:FILE`. */
export async function openDuckdbUrl(url: string, options: ConnectOptions): Promise<LoadableDatabase> {
  const path = url.replace(/^duckdb:(?:\/\/)?/i, '');
  if (!path) throw new RowgateError('duckdb: names no file. Write it as duckdb:FILE.');
  refuseUrlAsPath(path, 'Write it as duckdb:FILE.');
  return openDuckdb(path, options);
}

/** @param path A file, or `:memory:` for a database of this connection's own. */
export async function openDuckdb(
  path: string,
  options: ConnectOptions & InstanceOptions = {},
): Promise<DuckdbDatabase> {
  const label = withoutSecrets(`duckdb:${path}`);
  let lease: InstanceLease | undefined;
  try {
    lease = await leaseInstance(path, options);
    return new Duckdb(label, lease, await lease.instance.connect(), options.timezone ?? 'UTC');
  } catch (error) {
    lease?.release();
    throw error instanceof RowgateError ? error : new DatabaseError(`Can't open ${label}: ${messageOf(error)}`);
  }
}

class Duckdb implements DuckdbDatabase {
  readonly dialect = duckdb;
  readonly catalog = duckdbCatalog;
  private readonly running = new Set<Promise<unknown>>();
  private readonly results = new Set<DuckDBResult>();
  private readonly appenders = new Set<VectorAppender>();
  private closing: Promise<void> | undefined;

  constructor(
    readonly label: string,
    private readonly lease: InstanceLease,
    private readonly connection: DuckDBConnection,
    private readonly timezone: string,
  ) {}

  async execute(sql: string): Promise<void> {
    await this.call(async () => (await this.connection.run(sql)).closeSync());
  }

  query(sql: string): Promise<QueryResult> {
    return this.call(async () => {
      const driver = await loadDuckdb();
      const result = await this.connection.stream(sql);
      this.results.add(result);
      const readers = result.columnTypes().map((type) => duckdbColumn(driver, type, this.timezone));
      const columns = readers.map(({ type }, index) => ({ name: result.columnName(index), type }));
      return { columns, rows: this.chunks(result, readers) };
    });
  }

  load(table: { schema: string; name: string }, columns: readonly string[], rows: readonly TextRow[]): Promise<void> {
    return this.call(async () => {
      const temporary = table.schema === 'pg_temp';
      const schema = temporary ? 'main' : table.schema;
      const indexes = await this.indexesOf(columns, temporary, schema, table.name);
      const appender = await this.connection.createAppender(table.name, schema, temporary ? 'temp' : null);
      try {
        for (const row of rows) {
          for (const index of indexes) {
            const cell = index < 0 ? undefined : row[index];
            if (cell === undefined) appender.appendDefault();
            else if (cell === null) appender.appendNull();
            else appender.appendVarchar(cell);
          }
          appender.endRow();
        }
        appender.flushSync();
      } catch (error) {
        appender.clear();
        throw error;
      } finally {
        appender.closeSync();
      }
    });
  }

  vectorAppender(schema: string, table: string): Promise<VectorAppender> {
    return this.call(async () => {
      const [driver, native] = [await loadDuckdb(), await loadBindings()];
      return new VectorAppender(driver, native, await this.connection.createAppender(table, schema), this.appenders);
    });
  }

  writeSession(): WriteSession {
    return new DuckdbSession(this);
  }

  async cancel(): Promise<void> {
    if (!this.closing) this.connection.interrupt();
  }

  close(): Promise<void> {
    this.closing ??= (async (): Promise<void> => {
      if (this.running.size > 0) this.connection.interrupt();
      await Promise.allSettled(this.running);
      for (const result of this.results) result.closeSync();
      for (const appender of this.appenders) appender.discard();
      this.connection.closeSync();
      this.lease.release();
    })();
    return this.closing;
  }

  /** The appender needs every stored column in the table's order. Returns each one's index in `columns`, or -1. */
  private async indexesOf(
    columns: readonly string[],
    temporary: boolean,
    schema: string,
    name: string,
  ): Promise<number[]> {
    const stored = await this.connection.runAndReadAll(
      `select column_name from information_schema.columns
       where table_catalog = ${temporary ? "'temp'" : 'current_database()'} and is_generated = 'NEVER'
         and lower(table_schema) = lower($1) and lower(table_name) = lower($2) order by ordinal_position`,
      [schema, name],
    );
    const names = stored.getRows().map(([column]) => String(column));
    const absent = columns.find((column) => !names.includes(column));
    if (absent !== undefined) throw new Error(`There is no table ${schema}.${name} with a column ${absent}`);
    return names.map((column) => columns.indexOf(column));
  }

  private async *chunks(result: DuckDBResult, readers: readonly DuckdbColumn[]): AsyncGenerator<TextRow[]> {
    try {
      for (;;) {
        const chunk = await this.call(() => result.fetchChunk());
        if (!chunk || chunk.rowCount === 0) return;
        yield chunk
          .getRows()
          .map((row) => row.map((value, at) => (value === null ? null : readers[at]!.format(value))));
      }
    } finally {
      this.results.delete(result);
      result.closeSync();
    }
  }

  private async call<T>(action: () => Promise<T>): Promise<T> {
    if (this.closing) throw new DatabaseError(`The connection to ${this.label} is closed`);
    const running = action();
    this.running.add(running);
    try {
      return await running;
    } catch (error) {
      throw new DatabaseError(messageOf(error));
    } finally {
      this.running.delete(running);
    }
  }
}
