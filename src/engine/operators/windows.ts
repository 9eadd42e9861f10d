import { concat, defer, finalize, merge, type OperatorFunction, of, Subject, takeWhile } from 'rxjs';
import type { RecordSource } from '../checks/check.js';
import type { Message, RunMessage, SourceMessage } from '../messages.js';
import type { Acknowledged } from '../pull.js';
import { expand, queue } from '../pull.js';
import type { ReadingNotices } from '../state/reading-notices.js';
import type { Run } from '../state/run.js';
import type { Part } from '../state/table-state.js';
import type { Span } from '../windows/span.js';

const LONGEST_TIMEOUT = 2 ** 31 - 1;

export interface Windows {
  /** Without it, the whole input is one window. */
  readonly window?: Span | undefined;
  /** How far back a duplicate test looks. */
  readonly horizon?: Span | undefined;
  /** Makes the run of the next window. */
  open(): Run;
}

type Incoming = (SourceMessage | { readonly kind: 'end' }) & Acknowledged;

/** Gives each message its run. It cuts a batch where a window ends, and sends the messages that start and end a run. */
export function cutIntoWindows(windows: Windows): OperatorFunction<SourceMessage & Acknowledged, Message> {
  return (source) =>
    defer(() => {
      const ticks = new Subject<Incoming>();
      const cutter = new WindowCutter(windows, () => ticks.next({ kind: 'tick', done() {} }));
      const ending = concat<Incoming[]>(source, of({ kind: 'end', done() {} }));
      return merge(ticks, ending).pipe(
        takeWhile(({ kind }) => kind !== 'end', true),
        queue(),
        expand((message) => cutter.take(message)),
        finalize(() => cutter.release()),
      );
    });
}

class WindowCutter {
  private run: Run | undefined;
  private ended = 0;
  private records = 0;
  /** The part that is being read, from where the next window would start. */
  private current: { readonly table: string; readonly part: Part } | undefined;
  private deadline = Number.POSITIVE_INFINITY;
  private timer: NodeJS.Timeout | undefined;
  /** The last window's, for each of its tables. */
  private lastNotices: readonly ReadingNotices[] = [];

  constructor(
    private readonly windows: Windows,
    private readonly onTime: () => void,
  ) {}

  *take(message: Incoming): Generator<RunMessage> {
    if (message.kind === 'tick') return yield* this.turnIfDue();
    if (message.kind === 'records') return yield* this.cut(message.table, message.records);
    if (message.kind === 'end') {
      if (this.run === undefined && this.ended === 0) yield* this.open();
      // A last window that is empty is no run, unless it is the only one.
      if (this.run && (this.records > 0 || this.ended === 0)) yield* this.close();
      return;
    }
    if (message.kind === 'part') this.current = undefined;
    if (this.run === undefined) yield* this.open();
    if (message.kind === 'part') this.current = message;
    const run = this.run!;
    if (message.kind === 'part') for (const notice of message.notices ?? []) run.notices.add(notice);
    yield { ...message, run, table: run.table(message.table) };
  }

  release(): void {
    clearTimeout(this.timer);
    void this.run?.release().catch(() => {});
  }

  private *cut(table: string, records: RecordSource): Generator<RunMessage> {
    const { window } = this.windows;
    const limit = window?.unit === 'records' ? window.amount : Number.POSITIVE_INFINITY;
    let from = 0;
    do {
      yield* this.run ? this.turnIfDue() : this.open();
      const [run, { part }] = [this.run!, this.current!];
      const batch = records.cut(from, Math.min(records.length, from + limit - this.records));
      const next = {
        firstLine: part.firstLine + batch.lineCount,
        recordsBefore: (part.recordsBefore ?? 0) + batch.length,
      };
      this.current = { table, part: { ...part, ...next } };
      this.records += batch.length;
      yield { kind: 'records', run, table: run.table(table), batch, origin: { records, from } };
      from += batch.length;
      if (this.records === limit) yield* this.close();
    } while (from < records.length);
  }

  private *open(): Generator<RunMessage> {
    const { window } = this.windows;
    const run = this.windows.open();
    this.run = run;
    this.records = 0;
    for (const [place, last] of this.lastNotices.entries()) run.tables[place]?.readingNotices.continueFrom(last);
    this.lastNotices = run.tables.map(({ readingNotices }) => readingNotices);
    if (window?.unit === 'milliseconds') this.deadline = performance.now() + window.amount;
    this.setTimer();
    yield { kind: 'run-start', run };
    if (this.current) yield { kind: 'part', run, table: run.table(this.current.table), part: this.current.part };
  }

  private *close(): Generator<RunMessage> {
    const run = this.run!;
    clearTimeout(this.timer);
    this.deadline = Number.POSITIVE_INFINITY;
    for (const table of run.tables) if (!table.isRead) yield { kind: 'table-end', run, table };
    yield { kind: 'input-end', run };
    for (const test of run.given) yield { kind: 'test-end', run, test };
    yield { kind: 'run-end', run };
    this.ended++;
    // A bounded run's sinks may still need its scratch space, so whoever opened it releases it.
    if (this.windows.window) this.release();
    this.run = undefined;
  }

  private *turnIfDue(): Generator<RunMessage> {
    // A timer may fire a little early.
    if (performance.now() < this.deadline) return this.setTimer();
    yield* this.close();
    yield* this.open();
  }

  private setTimer(): void {
    clearTimeout(this.timer);
    if (this.deadline === Number.POSITIVE_INFINITY) return;
    this.timer = setTimeout(this.onTime, Math.min(this.deadline - performance.now(), LONGEST_TIMEOUT));
  }
}
