import { randomUUID } from 'node:crypto';
import type { Client, Metadata } from '@grpc/grpc-js';
import { messageOf } from '../../data/errors.js';
import type { TextRow } from '../../data/value.js';
import { type ConnectOptions, type Database, DatabaseError, importDriver, type QueryResult } from '../database.js';
import { arrowRows } from './arrow-rows.js';
import { sparkCatalog } from './catalog.js';
import { spark } from './dialect.js';
import {
  arrowBytes,
  commandRequest,
  interruptRequest,
  queryRequest,
  releaseRequest,
  SERVICE,
  type Session,
} from './messages.js';
import { parseSparkUrl, type SparkTarget } from './url.js';

const CHANNEL = { 'grpc.max_receive_message_length': 2 ** 28, 'grpc.max_send_message_length': 2 ** 28 };
const UNAVAILABLE = 14;
const REQUEST_TIMEOUT_MS = 5000;
const asIs = (bytes: Buffer): Buffer => bytes;

/** Spark has no read-only session, so `readOnly` is left to the caller's statements. */
export async function openSpark(url: string, options: ConnectOptions = {}): Promise<Database> {
  const target = parseSparkUrl(url);
  const grpc = await importDriver('Spark', '@grpc/grpc-js', () => import('@grpc/grpc-js'));
  const metadata = new grpc.Metadata();
  for (const [name, value] of target.headers) metadata.set(name, value);
  if (target.token !== undefined) metadata.set('authorization', `Bearer ${target.token}`);
  const credentials = target.tls ? grpc.credentials.createSsl() : grpc.credentials.createInsecure();
  const client = new grpc.Client(target.address, credentials, CHANNEL);
  const database = new Spark(client, metadata, target, options.timezone ?? 'UTC');
  try {
    await database.execute("SET TIME ZONE 'UTC'");
  } catch (error) {
    client.close();
    throw new DatabaseError(`Can't connect to ${database.label}: ${messageOf(error)}`, true);
  }
  return database;
}

class Spark implements Database {
  readonly dialect = spark;
  readonly catalog = sparkCatalog;
  readonly label: string;
  private readonly session: Session;
  private closing: Promise<void> | undefined;

  constructor(
    private readonly client: Client,
    private readonly metadata: Metadata,
    private readonly target: SparkTarget,
    private readonly timezone: string,
  ) {
    this.label = `sc://${target.address}`;
    this.session = { id: randomUUID(), user: target.user };
  }

  async execute(sql: string): Promise<void> {
    for await (const _ of this.batches(commandRequest(this.session, sql)));
  }

  async query(sql: string): Promise<QueryResult> {
    const batches = this.batches(queryRequest(this.session, sql));
    // Even an empty result has one batch, for its schema.
    const first = await batches.next();
    if (first.done) throw new DatabaseError(`${this.label} answered a query without a result`);
    const { columns, rows } = arrowRows(first.value, this.timezone);
    return { columns, rows: this.chunks(rows, batches) };
  }

  cancel(): Promise<void> {
    return this.ask('Interrupt', interruptRequest(this.session));
  }

  close(): Promise<void> {
    // Servers before 4.0 have no such call, and let the session expire instead.
    this.closing ??= this.ask('ReleaseSession', releaseRequest(this.session))
      .catch(() => {})
      .finally(() => this.client.close());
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

  private async *batches(request: Buffer): AsyncGenerator<Uint8Array> {
    const call = this.client.makeServerStreamRequest(`${SERVICE}/ExecutePlan`, asIs, asIs, request, this.metadata);
    // Cancelling an abandoned call emits an error, which would crash the process without a listener.
    call.on('error', () => {});
    try {
      for await (const response of call) {
        const batch = arrowBytes(response);
        if (batch) yield batch;
      }
    } catch (error) {
      throw this.toDatabaseError(error);
    } finally {
      call.cancel();
    }
  }

  private ask(method: string, request: Buffer): Promise<void> {
    const options = { deadline: Date.now() + REQUEST_TIMEOUT_MS };
    return new Promise((resolve, reject) => {
      this.client.makeUnaryRequest(`${SERVICE}/${method}`, asIs, asIs, request, this.metadata, options, (error) =>
        error ? reject(this.toDatabaseError(error)) : resolve(),
      );
    });
  }

  /**
   * Keeps only the first line, since the rest is the query or its plan, and hides any credentials that a gateway
   * echoed.
   */
  private toDatabaseError(error: unknown): DatabaseError {
    const { code, details } = error as { code?: number; details?: string };
    const { token, headers } = this.target;
    const secrets = [token, ...[...headers].map(([name, value]) => (/token|secret|key|auth/.test(name) ? value : ''))];
    const firstLine = (details || messageOf(error)).trim().split('\n')[0]!;
    const message = secrets.reduce<string>(
      (text, secret) => (secret ? text.replaceAll(secret, '***') : text),
      firstLine,
    );
    return new DatabaseError(message, code === UNAVAILABLE);
  }
}
