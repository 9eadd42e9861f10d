import type { BatchSlice, ColumnBatch, OutputColumn } from '../data/column-batch.js';
import { copyBatch, joinSlices } from '../data/column-batch.js';
import type { QueueOptions } from './batch-queue.js';
import { BatchQueue } from './batch-queue.js';
import type { BatchWriter } from './destination.js';

const BATCH_ROWS = 1024;
const BATCH_CHARACTERS = 2 ** 20;
const LINGER_MS = 20;

interface BatchOptions<Row> extends Omit<QueueOptions, 'onIdle'> {
  readonly columns: readonly OutputColumn[];
  toBatch(rows: readonly Row[]): ColumnBatch;
  /** Also ends a batch after a short delay. Without it, the batch boundaries depend only on the rows. */
  readonly cutsByTime: boolean;
}

/** Collects rows into batches, and queues them for a writer. */
export class RowBatcher<Row> {
  readonly queue: BatchQueue;
  /** The batch being collected is these slices, followed by `rows`. */
  private slices: BatchSlice[] = [];
  private rows: Row[] = [];
  private length = 0;
  private characters = 0;
  private queuedRows = 0;
  private timer: NodeJS.Timeout | undefined;
  private due = false;

  constructor(
    private readonly writer: BatchWriter,
    private readonly options: BatchOptions<Row>,
  ) {
    this.queue = new BatchQueue(writer, { ...options, onIdle: () => this.due && this.cut() });
  }

  add(row: Row, characters: number): void {
    this.rows.push(row);
    this.grow(1, characters);
  }

  /** Adds every row. Only text columns count towards the size limit. The batch is on loan, so it is copied if it waits. */
  addBatch(lent: ColumnBatch): void {
    if (this.writer.ignoresBatchBounds && !this.options.cutsByTime) {
      this.cut();
      this.queuedRows += lent.length;
      this.queue.push(this.queue.busy ? copyBatch(lent) : lent);
      return;
    }
    const batch = copyBatch(lent);
    const texts = batch.columns.flatMap((data) => (data.kind === 'text' ? [data.offsets] : []));
    const bytesBefore = (row: number): number => texts.reduce((sum, offsets) => sum + offsets[row]!, 0);
    this.sealRows();
    for (let from = 0, to = 0; from < batch.length; from = to) {
      const mostBytes = bytesBefore(from) + BATCH_CHARACTERS - this.characters;
      to = Math.min(batch.length, from + BATCH_ROWS - this.length);
      while (to > from + 1 && bytesBefore(to - 1) >= mostBytes) to--;
      this.slices.push({ batch, from, to });
      this.grow(to - from, bytesBefore(to) - bytesBefore(from));
    }
  }

  cut(): void {
    const { length } = this;
    try {
      this.sealRows();
      const slices = this.takeSlices();
      this.queuedRows += length;
      if (length > 0) this.queue.push(joinSlices(slices, this.options.columns));
    } catch (error) {
      this.queue.fail(error);
    }
  }

  /** Resolves once the writer has taken every row that was added so far. */
  async written(): Promise<void> {
    const wanted = this.queuedRows + this.length;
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
    this.queuedRows += this.length;
    this.takeSlices();
    return this.queue.abort();
  }

  /** While the writer is busy the batch goes on growing, so that a slow destination gets fewer and larger commits. */
  private cutSoon(): void {
    if (this.queue.busy) this.due = true;
    else this.cut();
  }

  private grow(rows: number, characters: number): void {
    this.length += rows;
    this.characters += characters;
    if (this.length >= BATCH_ROWS || this.characters >= BATCH_CHARACTERS) this.cut();
    else if (this.options.cutsByTime) this.timer ??= setTimeout(() => this.cutSoon(), LINGER_MS);
  }

  private sealRows(): void {
    const rows = this.rows.splice(0);
    if (rows.length > 0) this.slices.push({ batch: this.options.toBatch(rows), from: 0, to: rows.length });
  }

  private takeSlices(): BatchSlice[] {
    clearTimeout(this.timer);
    this.timer = undefined;
    this.due = false;
    this.rows = [];
    this.length = this.characters = 0;
    return this.slices.splice(0);
  }
}
