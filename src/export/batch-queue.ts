import type { ColumnBatch, ColumnData } from '../data/column-batch.js';
import { cellIn } from '../data/column-batch.js';
import { RowgateError } from '../data/errors.js';
import type { BatchWriter } from './destination.js';

const DEFAULT_LIMIT_BYTES = 128 * 2 ** 20;
const HIGH_WATER_BYTES = 2 * 2 ** 20;

export interface QueueOptions {
  readonly limitBytes?: number | undefined;
  /** Called when the queue has emptied after an asynchronous write. */
  onIdle?(): void;
  onFailure?(error: unknown): void;
}

interface Waiter {
  ready(): boolean;
  wake(): void;
}

/** Hands batches to a writer one at a time, in order, and holds a bounded number of bytes meanwhile. */
export class BatchQueue {
  writtenRows = 0;
  /** Set once nothing more will be written: by a failure, or by `abort`. */
  stopped: { readonly error: unknown } | undefined;
  private readonly batches: ColumnBatch[] = [];
  private readonly sizes: number[] = [];
  private bytes = 0;
  private waiters: Waiter[] = [];
  private readonly limitBytes: number;
  private publishing: Promise<unknown> | undefined;
  private aborting: Promise<void> | undefined;

  constructor(
    private readonly writer: BatchWriter,
    private readonly options: QueueOptions = {},
  ) {
    this.limitBytes = options.limitBytes ?? DEFAULT_LIMIT_BYTES;
  }

  get busy(): boolean {
    return this.batches.length > 0;
  }

  push(batch: ColumnBatch): void {
    if (this.stopped) return;
    if (this.bytes > this.limitBytes) {
      this.fail(this.overflow());
      return;
    }
    this.batches.push(batch);
    this.sizes.push(sizeOf(batch));
    this.bytes += this.sizes.at(-1)!;
    if (this.batches.length === 1) void this.drain();
  }

  whenReady(): Promise<void> | undefined {
    const isReady = (): boolean => this.bytes <= Math.min(HIGH_WATER_BYTES, this.limitBytes / 4);
    return this.stopped || isReady() ? undefined : this.until(isReady);
  }

  /** Resolves when `ready` holds, or when the queue stops. */
  until(ready: () => boolean): Promise<void> {
    return this.stopped || ready() ? Promise.resolve() : new Promise((wake) => this.waiters.push({ ready, wake }));
  }

  async commit(): Promise<void> {
    await this.until(() => !this.busy);
    if (this.stopped) throw this.stopped.error;
    this.publishing = (async (): Promise<unknown> => this.writer.commit?.())();
    await this.publishing;
  }

  /** A commit that has already begun is left to finish, since it is atomic. */
  abort(): Promise<void> {
    this.stop(new RowgateError('The output was closed before its rows were written.', { code: 'DESTINATION_FAILED' }));
    const release = async (): Promise<unknown> => this.writer.abort?.();
    const ignore = (): void => {};
    this.aborting ??= (this.publishing ? this.publishing.catch(release) : release()).then(ignore, ignore);
    return this.aborting;
  }

  private async drain(): Promise<void> {
    let waited = false;
    try {
      for (let batch = this.batches[0]; batch; batch = this.batches[0]) {
        const writing = this.writer.write(batch);
        // A synchronous writer is not awaited, so it keeps up even with a source that never yields.
        if (isThenable(writing)) {
          await writing;
          waited = true;
        }
        if (this.stopped) return;
        this.batches.shift();
        this.bytes -= this.sizes.shift()!;
        this.writtenRows += batch.length;
        this.wakeWaiters();
      }
      if (waited) this.options.onIdle?.();
    } catch (error) {
      this.fail(error);
    }
  }

  fail(error: unknown): void {
    if (this.stopped) return;
    this.stop(error);
    this.options.onFailure?.(error);
  }

  private stop(error: unknown): void {
    this.stopped ??= { error };
    this.batches.length = 0;
    this.wakeWaiters();
  }

  private wakeWaiters(): void {
    this.waiters = this.waiters.filter(({ ready, wake }) => {
      const done = this.stopped !== undefined || ready();
      if (done) wake();
      return !done;
    });
  }

  private overflow(): RowgateError {
    return new RowgateError(
      `Invalid rows arrive faster than their destination takes them: more than ${this.limitBytes} bytes are waiting. Use a source that can be paused (an iterable or a stream), await room() between records, or raise bufferBytes.`,
      { code: 'DESTINATION_FAILED' },
    );
  }
}

/** Estimates the rows' size in Arrow. */
function sizeOf({ length, columns }: ColumnBatch): number {
  const bytesOf = (data: ColumnData): number =>
    data.kind === 'text' ? data.bytes.length : length * String(cellIn(data, 0) ?? '').length;
  return columns.reduce((sum, data) => sum + 4 * length + bytesOf(data), 0);
}

function isThenable(value: unknown): value is PromiseLike<unknown> {
  return typeof (value as PromiseLike<unknown> | undefined)?.then === 'function';
}
