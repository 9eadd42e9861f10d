import type { Table } from 'apache-arrow';
import type { TableWriter } from './destination.js';
import { type QueueOptions, TableQueue } from './table-queue.js';

const BATCH_ROWS = 1024;
const BATCH_CHARACTERS = 2 ** 20;
const LINGER_MS = 20;

interface BatchOptions<Row> extends Omit<QueueOptions, 'onIdle'> {
  toTable(rows: readonly Row[]): Table;
  /** Also cut batches by time. Without it, where they are cut depends on the rows alone. */
  readonly prompt: boolean;
}

/** Collects rows into Arrow tables, and queues them for a writer. */
export class RowBatcher<Row> {
  readonly queue: TableQueue;
  private rows: Row[] = [];
  private characters = 0;
  private queuedRows = 0;
  private timer: NodeJS.Timeout | undefined;
  private due = false;

  constructor(
    writer: TableWriter,
    private readonly options: BatchOptions<Row>,
  ) {
    this.queue = new TableQueue(writer, { ...options, onIdle: () => this.due && this.cut() });
  }

  add(row: Row, characters: number): void {
    this.rows.push(row);
    this.characters += characters;
    if (this.rows.length >= BATCH_ROWS || this.characters >= BATCH_CHARACTERS) this.cut();
    else if (this.options.prompt) this.timer ??= setTimeout(() => this.cutSoon(), LINGER_MS);
  }

  cut(): void {
    const rows = this.takeRows();
    if (rows.length === 0) return;
    this.queuedRows += rows.length;
    try {
      this.queue.push(this.options.toTable(rows));
    } catch (error) {
      this.queue.fail(error);
    }
  }

  /** Resolves once the writer has taken every row that was added so far. */
  async written(): Promise<void> {
    const wanted = this.queuedRows + this.rows.length;
    const done = (): boolean => this.queue.writtenRows >= wanted;
    this.cutSoon();
    await this.queue.until(done);
    if (!done()) throw this.queue.stopped!.error;
  }

  commit(): Promise<void> {
    this.cut();
    return this.queue.commit();
  }

  abort(): Promise<void> {
    this.queuedRows += this.takeRows().length;
    return this.queue.abort();
  }

  /** While the writer is busy the batch goes on growing, so that a slow destination gets fewer and larger commits. */
  private cutSoon(): void {
    if (this.queue.busy) this.due = true;
    else this.cut();
  }

  private takeRows(): Row[] {
    const { rows } = this;
    clearTimeout(this.timer);
    this.timer = undefined;
    this.due = false;
    this.rows = [];
    this.characters = 0;
    return rows;
  }
}
