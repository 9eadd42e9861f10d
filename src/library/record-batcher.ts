import { Subject } from 'rxjs';
import { RowgateError } from '../data/errors.js';
import type { SourceMessage } from '../engine/messages.js';
import type { Acknowledged, Wait } from '../engine/pull.js';
import type { StreamOptions } from './options.js';
import { copyOf, type Originals, PendingRecords } from './pending-records.js';
import type { StreamPlan } from './stream-plan.js';

const BATCH_RECORDS = 1024;
/** A batch's rows come out together, so it holds only a few rounds of an asynchronous predicate. */
const ASYNC_ROUNDS = 16;
const DEFAULT_BUFFER = 500_000;

export type Sent = (SourceMessage | { readonly kind: 'start' }) & Acknowledged;

/**
 * The library's source. It takes the caller's records one at a time, and sends them on in batches: when one is full, or
 * when the event loop next turns. It can't make its caller wait, so it counts what is waiting and fails on too much.
 */
export class RecordBatcher<T> {
  readonly messages = new Subject<Sent>();
  private readonly batchSize: number;
  private readonly bufferSize: number;
  private pending: PendingRecords<T>;
  private immediate: NodeJS.Immediate | undefined;
  private isClosed = false;
  /** Records that have been sent, and are yet to be checked or answered. */
  private waiting = 0;
  private mostWaiting = Number.POSITIVE_INFINITY;
  private onEmpty: (() => void)[] = [];

  constructor(
    private readonly plan: StreamPlan,
    private readonly options: StreamOptions<T>,
    readonly originals: Originals<T>,
  ) {
    const rounds = plan.tests.flatMap(({ shape }) =>
      shape.kind === 'custom' && shape.concurrency ? [shape.concurrency * ASYNC_ROUNDS] : [],
    );
    this.batchSize = Math.min(BATCH_RECORDS, ...rounds);
    this.bufferSize = options.bufferSize ?? DEFAULT_BUFFER;
    this.pending = new PendingRecords(options.position, plan.settings.clock);
  }

  /** Call it once `messages` has its subscriber. */
  start(): void {
    // A synchronous source can't be paused, so the records that it sends before this microtask don't count towards the
    // limit.
    queueMicrotask(() => {
      this.mostWaiting = this.waiting + this.bufferSize;
    });
    this.messages.next({ kind: 'start', done() {} });
  }

  add(record: T, copy = copyOf(record)): void {
    if (this.isClosed) return;
    try {
      this.originals.note(record, copy);
      if (this.pending.add(record, copy) >= this.batchSize) this.flush();
      else this.immediate ??= setImmediate(this.flushLate);
    } catch (error) {
      this.messages.error(error);
    }
  }

  /** Runs `action` once the records received so far have been checked. */
  afterRecords(action: () => void): void {
    this.flush();
    this.messages.next({ kind: 'tick', done: action });
  }

  end(): void {
    this.originals.end();
    this.flush();
    this.messages.complete();
  }

  /** Adds to the count of waiting records. A negative number subtracts. */
  hold(records: number): void {
    this.waiting += records;
    if (this.waiting === 0) this.wake();
  }

  /** Undefined if it can take more records now. */
  whenReady(): Wait {
    if (this.isClosed || this.waiting < Math.min(2 * this.batchSize, this.bufferSize / 2) || this.waiting === 0)
      return undefined;
    return new Promise((resolve) => this.onEmpty.push(resolve));
  }

  close(): void {
    this.isClosed = true;
    this.pending = new PendingRecords(undefined, this.plan.settings.clock);
    clearImmediate(this.immediate);
    this.wake();
  }

  private readonly flushLate = (): void => {
    this.immediate = undefined;
    this.flush();
  };

  private flush(): void {
    const { pending: records, plan } = this;
    const { length } = records;
    if (length === 0) return;
    this.pending = new PendingRecords(this.options.position, plan.settings.clock);
    this.hold(length);
    this.messages.next({ kind: 'records', table: plan.table, records, done: () => this.hold(-length) });
    if (this.waiting - length <= this.mostWaiting) return;
    this.messages.error(
      new RowgateError(
        `Records arrive faster than they can be checked: more than ${this.bufferSize} are waiting for an asynchronous rule, a reference or the export. Feed them through pull(), gateStream() or gateRecords(), which pause their source, or raise bufferSize.`,
      ),
    );
  }

  private wake(): void {
    for (const resolve of this.onEmpty.splice(0)) resolve();
  }
}
