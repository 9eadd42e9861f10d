import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { TextRow } from '../../data/value.js';
import { allRows, DatabaseError, type LoadableDatabase } from '../../databases/database.js';
import { connectToWrite } from './catalog.js';

const FIRST_DELAY_MS = 50;
const LONGEST_DELAY_MS = 5000;
const PATIENCE_MS = 15 * 60_000;
/** "rowgate" in ASCII. */
export const ADVISORY_LOCK = 0x726f7767617465n;

/** A DuckDB file has one process at a time, so this is all that stands between its writers. */
let duckdbTurn: Promise<unknown> = Promise.resolve();

export interface Transaction {
  run(database: LoadableDatabase): Promise<void>;
  /** Runs while no other such transaction does: for one that creates, drops or deletes. */
  readonly exclusive: boolean;
  /** It needs nothing of the connection's, such as a temporary table, so a new one can run it again. */
  readonly repeatable: boolean;
  /** Whether rows of the PostgreSQL transaction with this 32-bit id are there to see. */
  wroteRows?(database: LoadableDatabase, id: string): Promise<boolean>;
}

/** A writer's connection, whose transactions take effect exactly once even if it is lost. */
export class Session {
  private readonly closing = new AbortController();
  private lost = false;
  private readonly stages: string[] = [];

  private constructor(
    private readonly url: string,
    public database: LoadableDatabase,
  ) {}

  static async open(url: string): Promise<Session> {
    return new Session(url, await connectToWrite(url));
  }

  /**
   * Names a temporary table, which the next transaction drops. A pooler may give that transaction another connection.
   * The name is unique so that the run then fails, and does not publish the rows of some other run.
   */
  newStage(): string {
    this.stages.push(`rowgate_stage_${randomBytes(8).toString('hex')}`);
    return this.stages.at(-1)!;
  }

  transact(transaction: Transaction): Promise<void> {
    if (this.database.engine === 'postgres') return this.transactInPostgres(transaction);
    return this.inDuckdbTurn(() => transaction.run(this.database), 'commit');
  }

  /** Does the work and takes it back, to learn early whether it would be refused. */
  async rehearse(work: () => Promise<void>): Promise<void> {
    if (this.database.engine === 'duckdb') return this.inDuckdbTurn(work, 'rollback');
    await this.beginInPostgres(true);
    await work();
    await this.database.execute('rollback');
  }

  /** An open transaction ends with the connection. A committed one stands, even if closing fails. */
  close(): Promise<void> {
    this.closing.abort();
    return this.database.close().catch(() => {});
  }

  private inDuckdbTurn(work: () => Promise<void>, ending: 'commit' | 'rollback'): Promise<void> {
    const turn = duckdbTurn.then(async () => {
      await this.database.execute('begin');
      await work().catch(async (error: unknown) => {
        await this.database.execute('rollback').catch(() => {});
        throw error;
      });
      await this.database.execute(ending);
    });
    duckdbTurn = turn.catch(() => {});
    return turn;
  }

  private async transactInPostgres(transaction: Transaction): Promise<void> {
    const deadline = Date.now() + PATIENCE_MS;
    let inDoubt: TextRow | undefined;
    let loss: unknown;
    for (let delay = FIRST_DELAY_MS; ; delay = Math.min(delay * 2, LONGEST_DELAY_MS)) {
      try {
        if (this.lost) await this.reconnect();
        if (inDoubt && (await this.wasCommitted(inDoubt, transaction))) return;
        inDoubt = undefined;
        if (loss && !transaction.repeatable) break;
        await this.beginInPostgres(transaction.exclusive);
        await transaction.run(this.database);
        for (const stage of this.stages) await this.database.execute(`drop table pg_temp.${stage}`);
        [inDoubt] = await allRows(this.database, 'select txid_current(), pg_backend_pid()');
        return await this.database.execute('commit');
      } catch (error) {
        if (!isConnectionLoss(error) || Date.now() > deadline || !(inDoubt || transaction.repeatable)) throw error;
        this.lost = true;
        loss = error;
        await sleep(delay * (0.5 + Math.random() / 2), undefined, { signal: this.closing.signal });
      }
    }
    throw loss;
  }

  private async beginInPostgres(exclusive: boolean): Promise<void> {
    await this.database.execute('begin isolation level read committed');
    if (exclusive) await this.database.execute(`select pg_advisory_xact_lock(${ADVISORY_LOCK})`);
  }

  private async reconnect(): Promise<void> {
    await this.database.close();
    this.database = await connectToWrite(this.url);
    if (this.closing.signal.aborted) await this.database.close();
    this.closing.signal.throwIfAborted();
    this.lost = false;
  }

  /** The answer to a commit was lost, so the server is asked what became of the transaction. */
  private async wasCommitted([id, backend]: TextRow, transaction: Transaction): Promise<boolean> {
    const shortId = String(BigInt(id!) % 2n ** 32n);
    // A crash can make the server forget an id, and then hand it out again.
    const [row] = await allRows(this.database, `select case when ${id} < txid_current() then txid_status(${id}) end`);
    if (row![0] === 'committed') return (await transaction.wroteRows?.(this.database, shortId)) ?? true;
    if (row![0] !== 'in progress') return false;
    // The old connection may look alive to the server for a long time yet.
    await this.database.execute(
      `select pg_terminate_backend(pid) from pg_stat_activity where pid = ${backend} and backend_xid::text = '${shortId}'`,
    );
    throw new DatabaseError('the connection was lost during a commit, which has not ended', true);
  }
}

export function isConnectionLoss(error: unknown): boolean {
  return error instanceof DatabaseError && error.connectionLost;
}
