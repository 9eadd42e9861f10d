import type { TextRow } from '../../data/value.js';
import type { SqlDialect } from '../../sql/dialect.js';
import { type ConnectOptions, type Database, DatabaseError, importDriver, type QueryResult } from '../database.js';
import { arrowRows } from './arrow-rows.js';
import { sparkCatalog, startSession } from './catalog.js';
import { commandPlan, queryPlan } from './messages.js';
import { SparkSession } from './session.js';
import { parseSparkUrl, type SparkTarget } from './url.js';

export function openSparkUrl(url: string, options: ConnectOptions, dialect: SqlDialect): Promise<SparkDatabase> {
  return openSpark(parseSparkUrl(url), options, dialect);
}

/** Spark has no read-only session, so `readOnly` is left to the caller's statements. */
export async function openSpark(
  target: SparkTarget,
  options: ConnectOptions,
  dialect: SqlDialect,
): Promise<SparkDatabase> {
  const grpc = await importDriver('Spark', '@grpc/grpc-js', () => import('@grpc/grpc-js'));
  const session = new SparkSession(grpc, target, options.tag);
  const database = new SparkDatabase(session, target.label, dialect, options.timezone ?? 'UTC');
  await startSession(database, target.catalog);
  return database;
}

export class SparkDatabase implements Database {
  readonly catalog = sparkCatalog;
  private closing: Promise<void> | undefined;

  constructor(
    private readonly session: SparkSession,
    readonly label: string,
    public dialect: SqlDialect,
    private readonly timezone: string,
  ) {}

  async execute(sql: string): Promise<void> {
    for await (const _ of this.session.execute(commandPlan(sql)));
  }

  async query(sql: string): Promise<QueryResult> {
    const batches = this.session.execute(queryPlan(sql));
    // Even an empty result has one batch, for its schema.
    const first = await batches.next();
    if (first.done) throw new DatabaseError(`${this.label} answered a query without a result`);
    const { columns, rows } = arrowRows(first.value, this.timezone);
    return { columns, rows: this.chunks(rows, batches) };
  }

  cancel(): Promise<void> {
    return this.session.interrupt();
  }

  close(): Promise<void> {
    this.closing ??= this.session.close();
    return this.closing;
  }

  private async *chunks(first: TextRow[], rest: AsyncGenerator<Uint8Array>): AsyncGenerator<TextRow[]> {
    try {
      yield first;
      for await (const batch of rest) yield arrowRows(batch, this.timezone).rows;
    } finally {
      await rest.return(undefined);
    }
  }
}
