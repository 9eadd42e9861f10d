import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../data/errors.js';
import type { TextRow } from '../../data/value.js';
import { allRows, type ConnectOptions, type Database, DatabaseError, type QueryResult, tagText } from '../database.js';
import { hideSecrets } from '../url.js';
import { snowflakeCatalog } from './catalog.js';
import { snowflake } from './dialect.js';
import { exactRereading, FETCH_AS_STRING, rowReader, typeOf } from './rows.js';
import { type Connection, loadSdk, type SdkError, type Statement } from './sdk.js';
import { parseSnowflakeUrl, type SnowflakeTarget } from './url.js';

const CHUNK_ROWS = 2048;
const LONGEST_TAG = 2000;
/** How long Snowflake may take to confirm that a statement is cancelled, or the session closed. */
const CONFIRM_MS = 5000;

/**
 * An account may have set these otherwise. Writes would then be rolled back, results cut short, and the query of a
 * killed run left running. Whatever changes the meaning of a user's own SQL, such as the time zone, is left alone.
 */
const SETTINGS = 'ALTER SESSION SET AUTOCOMMIT = TRUE, ROWS_PER_RESULTSET = 0, ABORT_DETACHED_QUERY = TRUE';

export async function openSnowflake(url: string, options: ConnectOptions): Promise<Database> {
  const target = parseSnowflakeUrl(url);
  const connection = (await loadSdk()).createConnection({
    ...target.options,
    queryTag: (target.options.queryTag ?? tagText(options)).slice(0, LONGEST_TAG),
    application: 'rowgate',
    // The driver would otherwise report each wide integer to Snowflake as a loss of precision.
    jsTreatIntegerAsBigInt: true,
    // By default it tries a mistyped account for five minutes.
    sfRetryMaxLoginRetries: 2,
  });
  const database = new Snowflake(connection, target, options.timezone ?? 'UTC');
  try {
    await database.start();
    return database;
  } catch (error) {
    await database.close();
    const isLost = error instanceof DatabaseError && error.connectionLost;
    throw new DatabaseError(`Can't connect to ${target.label}: ${messageOf(error)}`, isLost);
  }
}

/**
 * The driver gives each statement a request id, and sends it again under that id after a network error. Snowflake then
 * answers with the first outcome, so nothing here sends a statement twice.
 */
class Snowflake implements Database {
  readonly dialect = snowflake;
  readonly catalog = snowflakeCatalog;
  readonly label: string;
  /** Each statement that has not been answered, and how to stop waiting for it. */
  private readonly running = new Map<Statement, (error: DatabaseError) => void>();
  private closed: Promise<void> | undefined;

  constructor(
    private readonly connection: Connection,
    private readonly target: SnowflakeTarget,
    private readonly timezone: string,
  ) {
    this.label = target.label;
  }

  async start(): Promise<void> {
    const error = await new Promise<SdkError | undefined>((resolve) => this.connection.connect(resolve));
    if (error) throw new DatabaseError(this.reasonOf(error), error.name === 'NetworkError');
    await this.execute(SETTINGS);
    // Signing in succeeds even if the role can't use these.
    const [current] = await allRows(this, 'SELECT CURRENT_DATABASE(), CURRENT_WAREHOUSE()');
    if (!current![0]) throw new DatabaseError('the database does not exist, or the role may not use it');
    if (!current![1]) throw new DatabaseError('there is no warehouse. Name one that the role may use: ?warehouse=NAME');
  }

  async execute(sql: string): Promise<void> {
    await this.run(sql);
  }

  async query(sql: string): Promise<QueryResult> {
    const statement = await this.run(sql);
    const columns = statement.getColumns();
    const count = statement.getNumRows();
    const rereading = count > 0 && exactRereading(columns, statement.getQueryId());
    return {
      columns: columns.map((column) => ({ name: column.getName(), type: typeOf(column) })),
      rows: this.chunks(rereading ? await this.run(rereading) : statement, rowReader(columns, this.timezone), count),
    };
  }

  async cancel(): Promise<void> {
    const lost = new DatabaseError(`${this.label} did not confirm that the statement was cancelled`, true);
    const cancelling = [...this.running].map(async ([statement, abandon]) => {
      setTimeout(abandon, CONFIRM_MS, lost).unref();
      await confirmed((done) => statement.cancel(done));
    });
    await Promise.all(cancelling);
  }

  close(): Promise<void> {
    this.closed ??= this.cancel().then(() => confirmed((done) => this.connection.destroy(done)));
    return this.closed;
  }

  private run(sqlText: string): Promise<Statement> {
    return new Promise((resolve, reject) => {
      const fail = (error: DatabaseError): void => {
        this.running.delete(statement);
        reject(error);
      };
      const statement = this.connection.execute({
        sqlText,
        rowMode: 'array',
        streamResult: true,
        fetchAsString: FETCH_AS_STRING,
        complete: (error) => {
          if (error) return fail(this.failure(error));
          this.running.delete(statement);
          resolve(statement);
        },
      });
      this.running.set(statement, fail);
    });
  }

  private async *chunks(
    statement: Statement,
    read: (row: readonly unknown[]) => TextRow,
    expected: number,
  ): AsyncGenerator<TextRow[]> {
    let chunk: TextRow[] = [];
    let count = 0;
    try {
      for await (const row of statement.streamRows()) {
        count++;
        if (chunk.push(read(row)) < CHUNK_ROWS) continue;
        yield chunk;
        chunk = [];
      }
    } catch (error) {
      throw this.failure(error as SdkError);
    }
    if (count !== expected) throw new DatabaseError(`${this.label} sent ${count} of a result's ${expected} rows`, true);
    if (chunk.length > 0) yield chunk;
  }

  /** Class 08 of SQLSTATE is about the connection. */
  private failure(error: SdkError): DatabaseError {
    if (error.sqlState && !error.sqlState.startsWith('08')) return new DatabaseError(this.reasonOf(error));
    return new DatabaseError(`The connection to ${this.label} was lost: ${this.reasonOf(error)}`, true);
  }

  private reasonOf({ message, cause, response }: SdkError): string {
    const detail = cause?.message || (response?.statusCode && `HTTP ${response.statusCode}`);
    return hideSecrets(`${message.replace(/\.$/, '')}${detail ? ` (${detail})` : ''}`, this.target.secrets);
  }
}

/** Waits for the answer, whatever it is, but not for a service that has stalled. */
function confirmed(request: (done: () => void) => void): Promise<void> {
  return Promise.race([
    new Promise<void>((resolve) => request(() => resolve())),
    sleep(CONFIRM_MS, undefined, { ref: false }),
  ]);
}
