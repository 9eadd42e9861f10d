import { once } from 'node:events';
import { connect } from 'node:net';
import type { Client, ClientConfig, QueryConfig } from 'pg';
import type { NamedType } from '../../data/data-type.js';
import { messageOf } from '../../data/errors.js';
import type { TextRow } from '../../data/value.js';
import type { WriteSession } from '../database.js';
import {
  type ConnectOptions,
  DatabaseError,
  importDriver,
  type LoadableDatabase,
  type QueryResult,
  quoteName,
} from '../database.js';
import { withoutSecrets } from '../url.js';
import { postgresCatalog } from './catalog.js';
import { postgres } from './dialect.js';
import { PostgresRows, postgresType, textNormalizer } from './rows.js';
import { PostgresSession } from './session.js';
import { tlsAttempts } from './tls.js';

type Driver = typeof import('pg');

const PACKAGES = 'pg pg-copy-streams';
const SETTINGS = `set local datestyle = 'ISO'; set local intervalstyle = 'postgres'; set local extra_float_digits = 3;
  set local standard_conforming_strings = on`;
const CANCEL_REQUEST = 80_877_102;
const CANCEL_TIMEOUT_MS = 15_000;
/** Connection exceptions, a server going down or coming up, too many connections, and the socket's own errors. */
const TRANSIENT_CODE = /^(?:08(?!P01)...|57P0[1235]|53300|E(?:CONN|HOST|NET|PIPE|TIMEDOUT|AI_AGAIN|NOENT|NOTFOUND).*)$/;
const TRANSIENT_MESSAGE = /^(?:Connection terminated|timeout expired|Client has encountered a connection error)/;
/** With a bare `/`, `?` or `#` in the password, part of it would be taken for a port or a database, and be shown. */
const UNENCODED_PASSWORD = /^\w+:\/\/[^/?#@]*:[^/?#@]*(?:[/#][^?]*|\?[^=]*)@/;
const NO_TLS = 'does not support SSL';
const WRONG_PASSWORD = '28P01';
/** PostgreSQL's text can't hold NUL, so it becomes the symbol for it. */
const COPY_ESCAPES: Readonly<Record<string, string>> = {
  '\\': '\\\\',
  '\t': '\\t',
  '\n': '\\n',
  '\r': '\\r',
  '\0': '␀',
};

export async function openPostgres(url: string, options: ConnectOptions = {}): Promise<LoadableDatabase> {
  const driver = await importDriver('PostgreSQL', PACKAGES, () => import('pg'));
  return new Postgres(driver, await openClient(driver, url), withoutSecrets(url), options);
}

async function openClient(driver: Driver, given: string): Promise<Client> {
  try {
    if (UNENCODED_PASSWORD.test(given)) throw new Error('write /, ? and # in the password as %2F, %3F and %23');
    const { url, attempts } = tlsAttempts(given);
    return await tryClient(driver, url, attempts[0]).catch((first: unknown) => {
      const isFinal = toDatabaseError(first).connectionLost || (first as { code?: string }).code === WRONG_PASSWORD;
      if (attempts.length === 1 || isFinal) throw first;
      return tryClient(driver, url, attempts[1]).catch((second: unknown) => {
        throw messageOf(first).includes(NO_TLS) ? second : first;
      });
    });
  } catch (error) {
    const { message, connectionLost } = toDatabaseError(error);
    const cause = message.includes('password must be') ? 'it needs a password, in the URL or in PGPASSWORD' : message;
    throw new DatabaseError(`Can't connect to ${withoutSecrets(given)}: ${cause}`, connectionLost);
  }
}

async function tryClient(driver: Driver, url: string, ssl: ClientConfig['ssl']): Promise<Client> {
  const client = new driver.Client({
    connectionString: url,
    ssl,
    fallback_application_name: 'rowgate',
    connectionTimeoutMillis: 15_000,
    keepAlive: true,
    keepAliveInitialDelayMillis: 10_000,
    types: { getTypeParser: () => (text: unknown) => text },
  });
  // A broken connection is reported by the next statement, so the event is ignored.
  client.on('error', () => {});
  try {
    await client.connect();
    return client;
  } catch (error) {
    client.connection.stream.destroy();
    throw error;
  }
}

function toDatabaseError(error: unknown): DatabaseError {
  const { code = '', hint } = error as { code?: string; hint?: string };
  const message = messageOf(error) || code;
  const lost = TRANSIENT_CODE.test(code) || TRANSIENT_MESSAGE.test(message);
  return new DatabaseError(hint ? `${message}. ${hint}` : message, lost);
}

function rethrow(error: unknown): never {
  throw toDatabaseError(error);
}

function copyField(cell: string | null): string {
  return cell === null ? '\\N' : cell.replace(/[\\\t\n\r\0]/g, (character) => COPY_ESCAPES[character]!);
}

/**
 * A pooler hands the server's connection to another client after each transaction, so nothing is set for the session.
 * Each transaction gets the settings anew, and a statement outside one gets a transaction of its own.
 */
class Postgres implements LoadableDatabase {
  readonly dialect = postgres;
  readonly catalog = postgresCatalog;
  private readonly settings: string;
  private readonly timezone: string;
  /** Whether the caller has begun a transaction. */
  private inTransaction = false;
  private closing: Promise<void> | undefined;

  constructor(
    private readonly driver: Driver,
    private readonly client: Client,
    readonly label: string,
    { readOnly, timezone = 'UTC' }: ConnectOptions,
  ) {
    this.settings = readOnly ? `${SETTINGS}; set transaction read only` : SETTINGS;
    this.timezone = timezone;
  }

  async execute(sql: string): Promise<void> {
    if (/^begin\b/i.test(sql)) {
      this.inTransaction = true;
      return this.send(`${sql}; ${this.settings}`);
    }
    if (/^(?:commit|rollback)$/i.test(sql)) {
      this.inTransaction = false;
      return this.send(sql);
    }
    const end = await this.ensureTransaction();
    await this.send(sql).finally(end);
  }

  async query(sql: string): Promise<QueryResult> {
    const end = await this.ensureTransaction();
    // The extended protocol takes one statement only, so a query can't smuggle in a second.
    const query = new this.driver.Query({ text: sql, rowMode: 'array', queryMode: 'extended' } as QueryConfig);
    const source = new PostgresRows(query, this.client.connection.stream);
    this.client.query(query);
    const first = await source.next().catch((error: unknown) => end().then(() => rethrow(error)));
    const columns = source.fields.map(({ name, dataTypeID, dataTypeModifier }) => ({
      name,
      type: postgresType(dataTypeID, dataTypeModifier),
    }));
    return { columns, rows: this.chunks(source, first, columns, end) };
  }

  async load(
    table: { schema: string; name: string },
    columns: readonly string[],
    rows: readonly TextRow[],
  ): Promise<void> {
    const { from } = await importDriver('PostgreSQL', PACKAGES, () => import('pg-copy-streams'));
    const names = columns.map((column) => quoteName(column)).join(', ');
    const data = Buffer.from(rows.map((row) => `${row.map(copyField).join('\t')}\n`).join(''));
    const end = await this.ensureTransaction();
    await new Promise((resolve, reject) => {
      const copy = from(`copy ${quoteName(table.schema, table.name)} (${names}) from stdin`);
      copy.on('finish', resolve).on('error', reject);
      // The stream's own handler forgets the connection, and then throws if the socket drains after an error.
      Object.assign(copy, { handleError: reject });
      this.client.query(copy).end(data);
    })
      .catch(rethrow)
      .finally(end);
  }

  writeSession(reconnect: () => Promise<LoadableDatabase>): WriteSession {
    return new PostgresSession(this, reconnect);
  }

  /**
   * Sends the protocol's own cancel request. Behind a pooler, `pg_cancel_backend` could stop another client's
   * statement.
   */
  async cancel(): Promise<void> {
    const { host, port, processID, secretKey } = this.client as Client & Record<'processID' | 'secretKey', number>;
    const request = Buffer.alloc(16);
    for (const [index, word] of [request.length, CANCEL_REQUEST, processID, secretKey].entries())
      request.writeInt32BE(word, index * 4);
    const socket = connect(host.startsWith('/') ? { path: `${host}/.s.PGSQL.${port}` } : { host, port });
    socket.setTimeout(CANCEL_TIMEOUT_MS, () => socket.destroy());
    socket.resume().write(request);
    await once(socket, 'close').catch(rethrow);
  }

  close(): Promise<void> {
    this.closing ??= (async (): Promise<void> => {
      const socket = this.client.connection.stream;
      socket.resume();
      // An unreachable server never acknowledges the close, so the socket is destroyed after a second.
      const timeout = setTimeout(() => socket.destroy(), 1000);
      await this.client.end().finally(() => clearTimeout(timeout));
    })();
    return this.closing;
  }

  private async send(sql: string): Promise<void> {
    await this.client.query(sql).catch(rethrow);
  }

  /** Begins a transaction unless the caller has, and returns what ends it. After an error, `end` rolls back. */
  private async ensureTransaction(): Promise<() => Promise<void>> {
    if (this.inTransaction) return async () => {};
    await this.send(`begin; ${this.settings}`);
    return () => this.send('end');
  }

  private async *chunks(
    source: PostgresRows,
    first: TextRow[] | undefined,
    columns: readonly NamedType[],
    end: () => Promise<void>,
  ): AsyncGenerator<TextRow[]> {
    const normalizers = columns.map(({ type }) => textNormalizer(type, this.timezone));
    try {
      for (let rows = first; rows; rows = await source.next().catch(rethrow)) {
        yield rows.map((row) => row.map((cell, index) => (cell === null ? null : normalizers[index]!(cell))));
      }
    } finally {
      await source.skipRest();
      await end();
    }
  }
}
