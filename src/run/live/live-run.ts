import type { Batch } from '../../data/batch.js';
import type { ValidationSettings } from '../../engine/state/settings.js';
import type { Part, TableState } from '../../engine/state/table-state.js';
import { sliceBatch } from '../../engine/windows/slice-batch.js';
import { newWindowId, type Span } from '../../engine/windows/span.js';
import type { FailedRule, Sifted } from '../../gate/verdicts.js';
import { type Counters, NO_COUNTERS, withRun } from '../../library/counters.js';
import { type Test, tablesReadBy } from '../../rules/suite.js';
import { newIdentity } from '../defaults.js';
import type { RunOutcome } from '../options.js';
import { outcomeOf } from '../outcome.js';
import { type Contents, loadParents, outsideParents, type Parent } from '../references.js';
import { Horizon } from './horizon.js';
import { OpenRun, type RowListener, type StreamSpec } from './open-run.js';
import { after, Turns, type Wait } from './turns.js';

const LONGEST_TIMEOUT = 2 ** 31 - 1;

export interface LiveSpec extends StreamSpec {
  /** Selected tests that are about other tables. */
  readonly skipped: readonly Test[];
  readonly parents: ReadonlyMap<string, Parent>;
  /** Each window gets its own identity and clock. */
  readonly settings: ValidationSettings;
  readonly window: Span | undefined;
  readonly horizon: Span | undefined;
  /** Where a record of the current batch came from upstream. */
  readonly positionOf?: ((row: number) => unknown) | undefined;
}

export interface LiveListener extends RowListener {
  /** @param pending The failures are not final until `onSettled`. */
  onSifted(batch: Batch, sifted: Sifted, place: { readonly firstLine: number; readonly pending: boolean }): Wait;
  onSettled?(late: ReadonlyMap<number, FailedRule[]>): void;
  onOutcome(outcome: RunOutcome): Wait;
  onError(error: unknown): void;
}

/** A stream that is handed its batches: one run, or a run for each window. Its methods are tasks for `turns`. */
export class LiveRun {
  readonly turns: Turns;
  private readonly released = new AbortController();
  private readonly horizon: Horizon;
  private run: OpenRun | undefined;
  private closed: OpenRun | undefined;
  private ended = NO_COUNTERS;
  private part: Part | undefined;
  private deadline = Number.POSITIVE_INFINITY;
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly spec: LiveSpec,
    private readonly listener: LiveListener,
  ) {
    this.turns = new Turns((error) => listener.onError(error));
    this.horizon = new Horizon(spec.horizon);
  }

  counters(): Counters {
    return this.run ? withRun(this.ended, this.run, false) : this.ended;
  }

  /** The table's state in the open window. */
  get table(): TableState | undefined {
    return this.run?.table;
  }

  start(part: Part): Wait {
    this.part = part;
    return after(loadParents(this.spec, this.released.signal), () => this.openWindow());
  }

  beginPart(part: Part): undefined {
    this.part = part;
    this.run?.beginPart(part);
  }

  /** How many records the window can still take. */
  private get vacancies(): number {
    const { window } = this.spec;
    return window?.unit === 'records' ? window.amount - (this.run?.table.records ?? 0) : Number.POSITIVE_INFINITY;
  }

  /** @param cut Gives the rows from `from` to `to` as a batch, since a window may end among them. */
  push(length: number, cut: (from: number, to: number) => Batch, start = 0): Wait {
    let from = start;
    do {
      const to = Math.min(length, from + this.vacancies);
      const batch = cut(from, to);
      const wait = after(this.run ? this.turnIfDue() : this.openWindow(), () => this.pushWhole(batch));
      if (wait) return to === length ? wait : wait.then(() => this.push(length, cut, to));
      from = to;
    } while (from < length && !this.turns.stopped);
    return undefined;
  }

  pushBatch(batch: Batch): Wait {
    return this.push(batch.length, (from, to) => sliceBatch(batch, from, to));
  }

  notice(text: string): void {
    this.run?.validation.run.notices.add(text);
  }

  /** A last window that is empty is no run, unless it is the only one. */
  end(): Wait {
    return this.run && (this.run.table.records > 0 || this.ended.windows === 0) ? this.closeWindow() : undefined;
  }

  async release(): Promise<void> {
    this.turns.stop();
    clearTimeout(this.timer);
    this.released.abort();
    await (this.run ?? this.closed)?.validation.release();
  }

  private pushWhole(batch: Batch): Wait {
    this.released.signal.throwIfAborted();
    const [run, part] = [this.run!, this.part!];
    const { positionOf } = this.spec;
    this.horizon.advance(this.ended.windows, this.ended.records + run.table.records, (row) => positionOf?.(row));
    this.part = {
      ...part,
      firstLine: part.firstLine + batch.lineCount,
      recordsBefore: (part.recordsBefore ?? 0) + batch.length,
    };
    const place = { firstLine: part.firstLine, pending: Boolean(run.kinship?.circular.length) };
    const pushed = run.push(batch, (sifted) => this.listener.onSifted(batch, sifted, place));
    return after(pushed, () => (this.vacancies === 0 ? this.closeWindow() : undefined));
  }

  private openWindow(): Wait {
    this.released.signal.throwIfAborted();
    const { suite, window, parents, tests } = this.spec;
    const identity = window ? { ...newIdentity(suite), processingId: newWindowId() } : newIdentity(suite);
    const settings: ValidationSettings = {
      ...this.spec.settings,
      identity,
      clock: { ...this.spec.settings.clock, now: identity.startedAt.getTime() },
      eager: true,
      recentKeys: window && this.horizon.keysOf,
      outsideParent: outsideParents(parents),
    };
    const others = new Map<string, Contents>();
    for (const name of tests.filter(({ shape }) => shape.kind === 'query').flatMap(tablesReadBy)) {
      const contents = name === this.spec.table ? undefined : parents.get(name)?.contents?.();
      if (contents) others.set(name, contents);
    }
    const run = new OpenRun(this.spec, settings, this.listener, others);
    this.run = run;
    if (window?.unit === 'milliseconds') this.deadline = performance.now() + window.amount;
    this.setTimer();
    return after(run.start(), () => void run.beginPart(this.part!));
  }

  private setTimer(): void {
    clearTimeout(this.timer);
    if (this.deadline === Number.POSITIVE_INFINITY) return;
    // A timer may fire a little early.
    const onTime = (): Wait => (performance.now() < this.deadline ? void this.setTimer() : this.turnIfDue());
    this.timer = setTimeout(() => this.turns.add(onTime), Math.min(this.deadline - performance.now(), LONGEST_TIMEOUT));
  }

  private turnIfDue(): Wait {
    return performance.now() < this.deadline ? undefined : after(this.closeWindow(), () => this.openWindow());
  }

  private closeWindow(): Wait {
    const run = this.run!;
    clearTimeout(this.timer);
    this.deadline = Number.POSITIVE_INFINITY;
    return after(run.finish(this.released.signal), () => {
      if (run.kinship?.circular.length) this.listener.onSettled?.(run.kinship.settle());
      const outcome = outcomeOf(run.validation, run.validation.summary(), this.spec.skipped);
      this.ended = withRun(this.ended, run, true);
      // A bounded run is released with its stream, which waits for DuckDB to close.
      if (this.spec.window) run.validation.run.scratch.release();
      else this.closed = run;
      this.run = undefined;
      return this.listener.onOutcome(outcome);
    });
  }
}
