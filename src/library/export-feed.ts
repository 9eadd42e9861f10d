import { type Observer, Subject } from 'rxjs';
import { RowgateError } from '../data/errors.js';
import type { InvalidRow } from '../data/invalid-row.js';
import type { Wait } from '../engine/pull.js';
import type { ExportDestination, ExportOptions, ExportSink } from '../export/destination.js';

const MOST_EARLY_ROWS = 500_000;

/** An export that takes rows at once, and holds them while its destination is being opened. */
export class ExportFeed {
  private readonly rows = new Subject<InvalidRow>();
  private readonly ready: Promise<ExportSink>;
  private sink: ExportSink | undefined;
  private early: InvalidRow[] | undefined = [];
  private mostEarly = Number.POSITIVE_INFINITY;
  private aborted = false;

  /** @param observer Gets each row as the export takes it, and completes once all are published. */
  constructor(
    destination: ExportDestination,
    options: ExportOptions,
    private readonly observer: Observer<InvalidRow>,
  ) {
    this.ready = this.open(destination, options);
    this.ready.catch((error: unknown) => this.aborted || observer.error(error));
  }

  add(row: InvalidRow): void {
    if (this.early === undefined) this.rows.next(row);
    else if (!this.aborted && this.early.push(row) > this.mostEarly) {
      void this.abort();
      this.observer.error(
        new RowgateError(
          `Over ${MOST_EARLY_ROWS} invalid rows are waiting for their destination. Feed the stream through pull(), which waits for it.`,
          { code: 'DESTINATION_FAILED' },
        ),
      );
    }
  }

  end(): void {
    this.ready.then(
      () => this.rows.complete(),
      () => {},
    );
  }

  whenReady(): Wait {
    if (this.early === undefined) return this.sink!.whenReady();
    return this.ready.then(
      (sink) => sink.whenReady(),
      () => {},
    );
  }

  durable(): Promise<void> {
    return this.early === undefined ? this.sink!.durable() : this.ready.then((sink) => sink.durable());
  }

  async abort(): Promise<void> {
    this.aborted = true;
    await (this.sink ?? (await this.ready.catch(() => undefined)))?.abort();
  }

  private async open(destination: ExportDestination, options: ExportOptions): Promise<ExportSink> {
    // A synchronous source can't be paused, so the rows that it sends before this microtask don't count towards the
    // limit.
    await undefined;
    const early = this.early!;
    this.mostEarly = early.length + MOST_EARLY_ROWS;
    const { openExport } = await import('../export/open-export.js');
    const sink = await openExport(destination, options);
    this.sink = sink;
    if (this.aborted) return sink;
    const { observer } = this;
    this.rows.pipe(sink.operator).subscribe({ ...observer, error: (error) => this.aborted || observer.error(error) });
    for (const row of early) {
      this.rows.next(row);
      const wait = sink.whenReady();
      if (wait) await wait;
    }
    this.early = undefined;
    return sink;
  }
}
