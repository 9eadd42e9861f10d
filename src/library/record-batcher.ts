import { Subject } from 'rxjs';
import { RowgateError } from '../data/errors.js';
import { EVERY_DOUBT, MAY_STOP } from '../engine/checks/prechecked.js';
import type { SourceMessage } from '../engine/messages.js';
import type { Acknowledged, Wait } from '../engine/pull.js';
import { copyOf, isPlain } from '../formats/objects/copy-record.js';
import { markedLike } from '../formats/objects/text-row.js';
import { isInCode } from '../rules/shape.js';
import type { StreamOptions } from './options.js';
import { type Originals, PendingRecords, positionReader } from './pending-records.js';
import type { Precheck } from './precheck/precheck.js';
import { originOf, type RecordOrigin } from './reading/record-origin.js';
import type { StreamPlan } from './stream-plan.js';

const BATCH_RECORDS = 1024;
/** A batch that keeps only its suspects is small, so it may grow for as long as its first row does not wait long. */
const MOST_SKIPPING_RECORDS = 2 ** 18;
const MOST_SUSPECTS = 4 * BATCH_RECORDS;
const LONGEST_GROWTH_MS = 50;
/** A batch's rows come out together, so it holds only a few rounds of an asynchronous predicate. */
const ASYNC_ROUNDS = 16;
/** A stream of fewer records is done sooner than its precheck is generated. */
const RECORDS_BEFORE_PRECHECK = 256;
const DEFAULT_BUFFER = 500_000;

export type Sent = (SourceMessage | { readonly kind: 'start' }) & Acknowledged;

/**
 * The library's source. It takes the caller's records one at a time, and sends them on in batches: when one is full, or
 * when the event loop next turns. It can't make its caller wait, so it counts what is waiting and fails on too much.
 */
export class RecordBatcher<T> {
  readonly messages = new Subject<Sent>();
  readonly position: ((record: unknown) => unknown) | undefined;
  private readonly batchSize: number;
  private readonly bufferSize: number;
  private pending: PendingRecords<T>;
  private immediate: NodeJS.Immediate | undefined;
  private isClosed = false;
  /** Records that have been sent, and are yet to be checked or answered. */
  private waiting = 0;
  private mostWaiting = Number.POSITIVE_INFINITY;
  private onEmpty: (() => void)[] = [];
  private sent = 0;
  /** The length at which the pending batch leaves. */
  private limit: number;
  /** The length that it may grow to, and the time until which it may. */
  private mostLength = 0;
  private deadline = 0;
  private precheck: Precheck | undefined;
  /** Whether a record that passes the precheck is only counted. */
  private skipsPassed = false;

  /** @param compilePrecheck Gives undefined if it is too early to tell, and null if there will be no precheck. */
  constructor(
    private readonly plan: StreamPlan,
    private readonly options: StreamOptions<T>,
    readonly originals: Originals<T>,
    private compilePrecheck: (() => Precheck | null | undefined) | undefined,
  ) {
    const rounds = plan.tests.flatMap(({ shape }) =>
      isInCode(shape) && shape.concurrency ? [shape.concurrency * ASYNC_ROUNDS] : [],
    );
    this.batchSize = Math.min(BATCH_RECORDS, ...rounds);
    this.limit = Math.min(this.batchSize, RECORDS_BEFORE_PRECHECK);
    this.bufferSize = options.bufferSize ?? DEFAULT_BUFFER;
    this.position = positionReader(options);
    this.pending = new PendingRecords<T>(this.position, plan.reading);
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

  add(record: T, copy?: T): void {
    if (this.isClosed) return;
    try {
      const origin = originOf(record);
      if (this.skipsPassed && origin === undefined) {
        // Nearly every record ends here, so this stays short enough for V8 to inline.
        const doubts = this.precheck!.doubts(record);
        if (doubts === 0) this.pending.skip();
        else this.take(record, copy, undefined, doubts);
      } else this.take(record, copy, origin);
      if (this.pending.length >= this.limit && !this.grow()) this.flush();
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
    this.pending = new PendingRecords(undefined, this.plan.reading);
    clearImmediate(this.immediate);
    this.wake();
  }

  private take(
    record: T,
    copy: T | undefined,
    origin: RecordOrigin | undefined,
    doubts = this.skipsPassed && !origin?.malformed ? this.precheck!.doubts(record) : undefined,
  ): void {
    // A test that stops gives no rows for its batch, so it must not take a grown one with it.
    if (doubts === MAY_STOP && this.pending.length >= this.batchSize) this.flush();
    if (origin) this.pending.noteOrigin(origin);
    if (doubts === 0) this.pending.skip();
    else if (origin?.malformed) this.keep(origin.malformed as T, origin.malformed as T, EVERY_DOUBT);
    else this.keep(record, markedLike(record, copy ?? copyOf(record)), doubts);
  }

  private keep(record: T, copy: T, doubts = this.precheck?.doubts(isPlain(copy) ? copy : record) ?? 0): void {
    if (this.plan.gated) this.originals.note(record, copy);
    this.pending.add(record, copy, doubts);
  }

  private readonly flushLate = (): void => {
    this.immediate = undefined;
    this.flush();
  };

  private flush(): void {
    const { pending: records, plan } = this;
    const { length } = records;
    if (length === 0) return;
    if (this.precheck) records.close(this.precheck);
    this.sent += length;
    this.beginBatch();
    this.hold(length);
    this.messages.next({ kind: 'records', table: plan.table, records, done: () => this.hold(-length) });
    if (this.waiting - length <= this.mostWaiting) return;
    this.messages.error(
      new RowgateError(
        `Records arrive faster than they can be checked: more than ${this.bufferSize} are waiting for an asynchronous rule, a reference or the export. Feed them through pull(), gateStream() or gateRecords(), which pause their source, or raise bufferSize.`,
        { code: 'ENVIRONMENT_FAILED' },
      ),
    );
  }

  private beginBatch(): void {
    const { plan, options, sent } = this;
    this.pending = new PendingRecords<T>(this.position, plan.reading);
    const precheck = sent >= RECORDS_BEFORE_PRECHECK ? this.compilePrecheck?.() : undefined;
    if (precheck !== undefined) this.compilePrecheck = undefined;
    if (precheck) {
      this.precheck = precheck;
      this.skipsPassed = precheck.coversAll && !plan.gated && options.position === undefined;
    }
    // The precheck sums a batch up as a whole, so a batch ends where its window does.
    const { window } = plan;
    const room =
      this.precheck && window?.unit === 'records' ? window.amount - (sent % window.amount) : Number.POSITIVE_INFINITY;
    this.limit = Math.min(this.batchSize, room);
    if (!this.skipsPassed) return;
    this.mostLength = Math.min(MOST_SKIPPING_RECORDS, room, this.bufferSize);
    this.deadline = performance.now() + LONGEST_GROWTH_MS;
  }

  private grow(): boolean {
    const { length, records: suspects } = this.pending;
    if (length >= this.mostLength || suspects.length >= MOST_SUSPECTS || performance.now() > this.deadline)
      return false;
    this.limit = Math.min(length + this.batchSize, this.mostLength);
    return true;
  }

  private wake(): void {
    for (const resolve of this.onEmpty.splice(0)) resolve();
  }
}
