import { Observable, Subject, takeUntil, tap } from 'rxjs';
import { RowgateError } from '../data/errors.js';
import type { InvalidRow } from '../data/invalid-row.js';
import type { ExportOptions, ExportSink, TableWriter } from './destination.js';
import { exportTable, weightOf } from './export-table.js';
import { RowBatcher } from './row-batcher.js';

/** The operator in front of every destination. */
export class BatchingSink implements ExportSink {
  private readonly batcher: RowBatcher<InvalidRow>;
  private readonly stop = new Subject<void>();
  private subscribed = false;
  private processingId: string | undefined;
  private published = false;
  private aborted = false;
  private readonly finished: Promise<void>;
  private finish!: () => void;

  /** @param prompt Someone may be watching the destination, so even a bounded run's rows should not linger. */
  constructor(
    writer: TableWriter,
    private readonly options: Pick<ExportOptions, 'endless' | 'bufferBytes'>,
    prompt = false,
  ) {
    this.batcher = new RowBatcher(writer, {
      toTable: exportTable,
      prompt: prompt || options.endless === true,
      limitBytes: options.bufferBytes,
      onFailure: () => this.stop.next(),
    });
    this.finished = new Promise((resolve) => {
      this.finish = resolve;
    });
  }

  readonly operator = (source: Observable<InvalidRow>): Observable<InvalidRow> =>
    new Observable((subscriber) => {
      if (this.subscribed || this.aborted) {
        throw new RowgateError('An export takes one subscription. Open another for each run.');
      }
      this.subscribed = true;
      // The error waits until everything is released, as the process may end as soon as it arrives.
      const fail = (error: unknown): void => void this.abort().then(() => subscriber.error(error));
      subscriber.add(() => void this.abort());
      // What an operator throws becomes the stream's error. RxJS would only report what a subscriber throws, and go on.
      source
        .pipe(
          takeUntil(this.stop),
          tap((row) => this.add(row)),
        )
        .subscribe({
          next: (row) => subscriber.next(row),
          error: fail,
          complete: () => this.publish().then(() => subscriber.complete(), fail),
        });
    });

  room(): Promise<void> | undefined {
    return this.batcher.queue.room();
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
    // Each window is a run, and a directory keeps runs apart.
    if (this.options.endless && row.PROCESSING_ID !== this.processingId) {
      this.batcher.cut();
      this.processingId = row.PROCESSING_ID;
    }
    this.batcher.add(row, weightOf(row));
  }

  private async publish(): Promise<void> {
    await this.batcher.commit();
    this.published = true;
    this.finish();
  }
}
