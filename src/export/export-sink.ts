import { type MonoTypeOperatorFunction, Observable, Subject, takeUntil, tap } from 'rxjs';
import { RowgateError } from '../data/errors.js';
import type { InvalidRow, InvalidRows } from '../data/invalid-row.js';
import { EXPORT_COLUMNS } from '../data/invalid-row.js';
import type { BatchWriter, ExportOptions, ExportSink } from './destination.js';
import { estimateSize, exportBatch, processingIdOf } from './export-table.js';
import { RowBatcher } from './row-batcher.js';

/** The operator in front of every destination. */
export class BatchingSink implements ExportSink {
  private readonly batcher: RowBatcher<InvalidRow>;
  private readonly stop = new Subject<void>();
  private subscribed = false;
  private processingId: unknown;
  private published = false;
  private aborted = false;
  private readonly finished: Promise<void>;
  private finish!: () => void;

  /**
   * @param isWatched A program may be reading the destination as it is written, so even a bounded run's rows are sent
   * promptly.
   */
  constructor(
    writer: BatchWriter,
    private readonly options: Pick<ExportOptions, 'endless' | 'bufferBytes'>,
    isWatched = false,
  ) {
    this.batcher = new RowBatcher(writer, {
      columns: EXPORT_COLUMNS,
      toBatch: exportBatch,
      cutsByTime: isWatched || options.endless === true,
      limitBytes: options.bufferBytes,
      onFailure: () => this.stop.next(),
    });
    this.finished = new Promise((resolve) => {
      this.finish = resolve;
    });
  }

  readonly operator = this.exporting<InvalidRow>((row) => this.add(row));

  operatorFor<T>(rowsOf: (value: T) => readonly InvalidRows[] | undefined): MonoTypeOperatorFunction<T> {
    return this.exporting((value) => {
      for (const rows of rowsOf(value) ?? []) this.addAll(rows);
    });
  }

  private exporting<T>(take: (value: T) => void): MonoTypeOperatorFunction<T> {
    return (source) =>
      new Observable((subscriber) => {
        if (this.subscribed || this.aborted) {
          throw new RowgateError('An export takes one subscription. Open another for each run.');
        }
        this.subscribed = true;
        // The error waits until everything is released, as the process may end as soon as it arrives.
        const fail = (error: unknown): void => void this.abort().then(() => subscriber.error(error));
        subscriber.add(() => void this.abort());
        // `take` runs in `tap`, so that what it throws becomes the stream's error. If a subscriber threw it, RxJS would
        // only log it and go on.
        source.pipe(takeUntil(this.stop), tap(take)).subscribe({
          next: (value) => subscriber.next(value),
          error: fail,
          complete: () => this.publish().then(() => subscriber.complete(), fail),
        });
      });
  }

  whenReady(): Promise<void> | undefined {
    return this.batcher.queue.whenReady();
  }

  get writtenRows(): number {
    return this.batcher.queue.writtenRows;
  }

  async durable(): Promise<void> {
    if (this.options.endless) return this.batcher.written();
    await this.finished;
    if (!this.published) throw this.batcher.queue.stopped!.error;
  }

  async abort(): Promise<void> {
    this.aborted = true;
    const released = this.batcher.abort();
    this.stop.next();
    await released;
    this.finish();
  }

  private add(row: InvalidRow): void {
    this.enterRun(row.PROCESSING_ID);
    this.batcher.add(row, estimateSize(row));
  }

  private addAll(rows: InvalidRows): void {
    const batch = rows.columns();
    if (batch === undefined) for (let index = 0; index < rows.length; index++) this.add(rows.at(index));
    else {
      this.enterRun(processingIdOf(batch));
      this.batcher.addBatch(batch);
    }
  }

  /** Ends the batch when a new window starts, since a directory has a file for each window. */
  private enterRun(processingId: unknown): void {
    if (this.options.endless && processingId !== this.processingId) this.batcher.cut();
    this.processingId = processingId;
  }

  private async publish(): Promise<void> {
    await this.batcher.commit();
    this.published = true;
    this.finish();
  }
}
