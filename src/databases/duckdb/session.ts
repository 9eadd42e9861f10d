import type { LoadableDatabase, Transaction, WriteSession } from '../database.js';

/** Only one process can open a DuckDB file, so queueing this process's transactions keeps all writers apart. */
let lastTransaction: Promise<unknown> = Promise.resolve();

/** DuckDB runs in this process, so its connection is never lost and nothing is retried. */
export class DuckdbSession implements WriteSession {
  private readonly stages: string[] = [];

  constructor(readonly database: LoadableDatabase) {}

  addStage(name: string): void {
    this.stages.push(name);
  }

  transact(transaction: Transaction): Promise<void> {
    const stages = this.stages.splice(0);
    return this.enqueue(async () => {
      await transaction.run(this.database);
      for (const stage of stages) await this.database.execute(`drop table temp.main.${stage}`);
    }, 'commit');
  }

  dryRun(work: () => Promise<void>): Promise<void> {
    return this.enqueue(work, 'rollback');
  }

  close(): Promise<void> {
    return this.database.close().catch(() => {});
  }

  private enqueue(work: () => Promise<void>, ending: 'commit' | 'rollback'): Promise<void> {
    const transaction = lastTransaction.then(async () => {
      await this.database.execute('begin');
      await work().catch(async (error: unknown) => {
        await this.database.execute('rollback').catch(() => {});
        throw error;
      });
      await this.database.execute(ending);
    });
    lastTransaction = transaction.catch(() => {});
    return transaction;
  }
}
