import { setTimeout as sleep } from 'node:timers/promises';
import type { TextRow } from '../../data/value.js';
import type { LoadableDatabase, Transaction, WriteSession } from '../database.js';
import { allRows, DatabaseError, isConnectionLoss } from '../database.js';
import { ADVISORY_LOCK } from './dialect.js';

const FIRST_DELAY_MS = 50;
const LONGEST_DELAY_MS = 5000;
const RETRY_FOR_MS = 15 * 60_000;

/** Retries a transaction whose connection is lost, after asking the server whether it was committed. */
export class PostgresSession implements WriteSession {
  private readonly closing = new AbortController();
  private lost = false;
  private readonly stages: string[] = [];

  constructor(
    public database: LoadableDatabase,
    private readonly connect: () => Promise<LoadableDatabase>,
  ) {}

  /** The transaction drops it, since behind a pooler the server's connection lives on. */
  addStage(name: string): void {
    this.stages.push(name);
  }

  async transact(transaction: Transaction): Promise<void> {
    const deadline = Date.now() + RETRY_FOR_MS;
    const stages = this.stages.splice(0);
    let inDoubt: TextRow | undefined;
    let loss: unknown;
    for (let delay = FIRST_DELAY_MS; ; delay = Math.min(delay * 2, LONGEST_DELAY_MS)) {
      try {
        if (this.lost) await this.reconnect();
        if (inDoubt && (await this.wasCommitted(inDoubt, transaction))) return;
        inDoubt = undefined;
        if (loss && !transaction.repeatable) break;
        await this.begin(transaction.exclusive);
        await transaction.run(this.database);
        for (const stage of stages) await this.database.execute(`drop table pg_temp.${stage}`);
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

  async dryRun(work: () => Promise<void>): Promise<void> {
    await this.begin(true);
    await work();
    await this.database.execute('rollback');
  }

  close(): Promise<void> {
    this.closing.abort();
    return this.database.close().catch(() => {});
  }

  private async begin(exclusive: boolean): Promise<void> {
    await this.database.execute('begin isolation level read committed');
    if (exclusive) await this.database.execute(`select pg_advisory_xact_lock(${ADVISORY_LOCK})`);
  }

  private async reconnect(): Promise<void> {
    await this.database.close();
    this.database = await this.connect();
    if (this.closing.signal.aborted) await this.database.close();
    this.closing.signal.throwIfAborted();
    this.lost = false;
  }

  /** The answer to a commit was lost, so the server is asked what became of the transaction. */
  private async wasCommitted([id, backend]: TextRow, { inserts }: Transaction): Promise<boolean> {
    const shortId = String(BigInt(id!) % 2n ** 32n);
    const [row] = await allRows(this.database, `select case when ${id} < txid_current() then txid_status(${id}) end`);
    // After a crash the server may give the same id to another transaction, so the rows are looked for too.
    if (row![0] === 'committed') return inserts === undefined || this.hasRowsFrom(shortId, inserts);
    if (row![0] !== 'in progress') return false;
    // The old connection may look alive to the server for a long time yet.
    await this.database.execute(
      `select pg_terminate_backend(pid) from pg_stat_activity where pid = ${backend} and backend_xid::text = '${shortId}'`,
    );
    throw new DatabaseError('the connection was lost during a commit, which has not ended', true);
  }

  private async hasRowsFrom(shortId: string, { table, where }: NonNullable<Transaction['inserts']>): Promise<boolean> {
    try {
      const sql = `select 1 from ${table} where xmin::text = '${shortId}' and ${where} limit 1`;
      return (await allRows(this.database, sql)).length > 0;
    } catch (error) {
      if (isConnectionLoss(error)) throw error;
      // A role that may insert but not select has to trust the transaction's status.
      return true;
    }
  }
}
