import type { Batch } from '../data/batch.js';
import { RowgateError } from '../data/errors.js';
import type { InvalidRow } from '../data/invalid-row.js';
import { isPlainAbsence } from '../engine/state/absent-field.js';
import type { Sifted } from '../gate/verdicts.js';
import { LiveRun } from '../run/live/live-run.js';
import { after, Turns, type Wait } from '../run/live/turns.js';
import type { Summary } from '../verdict/summary.js';
import { Arrivals, copyOf, Originals } from './arrivals.js';
import { type Checked, checkedOf, withLateFailures } from './checked.js';
import type { Counters } from './counters.js';
import { ExportFeed } from './export-feed.js';
import { exportOptionsOf } from './export-to.js';
import type { StreamOptions } from './options.js';
import type { StreamPlan } from './stream-plan.js';
import { UnseenFields } from './unseen-fields.js';

const BATCH_RECORDS = 1024;
/** A batch's rows come out together, so it holds only a few rounds of an asynchronous predicate. */
const ASYNC_ROUNDS = 16;
const DEFAULT_BUFFER = 500_000;

export interface IntakeListener<T> {
  onRow?(row: InvalidRow): void;
  /** In order, and with a window, only once the records' invalid rows are durable. */
  onChecked?(checked: readonly Checked<T>[]): void;
  /** One of these two is called, after everything is released, unless the intake is cancelled. */
  onEnd(): void;
  onError(error: unknown): void;
}

/** Takes the caller's records one at a time, and puts them through a live run in batches. */
export class Intake<T> {
  closed = false;
  private readonly run: LiveRun;
  private readonly feed: ExportFeed | undefined;
  /** Answers that wait for the export. */
  private readonly outbox = new Turns((error) => this.fail(error));
  private readonly batchSize: number;
  private arrivals: Arrivals<T>;
  /** Where the batch that is being checked was cut from. */
  private current!: { readonly arrivals: Arrivals<T>; readonly from: number };
  private immediate: NodeJS.Immediate | undefined;
  /** Records that have left `arrivals`, and are yet to be checked or answered. */
  private waiting = 0;
  private mostWaiting = Number.POSITIVE_INFINITY;
  private readonly undecided: (() => Checked<T>[])[] = [];
  private unseen: UnseenFields | undefined;
  private hasNewRows = false;
  private readonly testsWithRows = new Set<string | null>();
  /** What the stream ends with, once its export is complete. */
  private lastError: RowgateError | undefined;

  constructor(
    private readonly plan: StreamPlan,
    private readonly options: StreamOptions<T>,
    private readonly listener: IntakeListener<T>,
    private readonly originals = new Originals<T>(true),
  ) {
    const rounds = plan.tests.flatMap(({ shape }) =>
      shape.kind === 'custom' && shape.concurrency ? [shape.concurrency * ASYNC_ROUNDS] : [],
    );
    this.batchSize = Math.min(BATCH_RECORDS, ...rounds);
    this.arrivals = new Arrivals(options.position);
    this.feed = this.openExport();
    this.run = new LiveRun(
      {
        ...plan,
        parents: plan.openParents((change) => this.inTurn(() => void change())),
        positionOf: (row) => this.current.arrivals.positions[this.current.from + row],
      },
      {
        onRow: (row) => this.tell(row),
        room: () => this.feed?.room(),
        onSifted: (batch, sifted, { pending }) => this.answer(batch, sifted, pending),
        onSettled: (late) =>
          listener.onChecked?.(
            this.undecided.flatMap((answers) => answers()).map((each, at) => withLateFailures(each, late.get(at))),
          ),
        onOutcome: ({ summary }) => this.onceDurable(0, () => this.report(summary)),
        onError: (error) => this.fail(error),
      },
    );
  }

  start(): void {
    const { signal, bufferSize = DEFAULT_BUFFER } = this.options;
    signal?.addEventListener('abort', this.abort);
    if (signal?.aborted) this.abort();
    this.run.turns.add(() => this.run.start({ ...this.plan.header, firstLine: 1 }));
    // A synchronous source can't be paused, so what it gives before anything else has had a turn does not count.
    queueMicrotask(() => {
      this.mostWaiting = this.waiting + bufferSize;
    });
  }

  add(record: T, copy = copyOf(record)): void {
    if (this.closed) return;
    try {
      this.originals.note(record, copy);
      if (this.arrivals.add(record, copy) >= this.batchSize) this.flush();
      else this.immediate ??= setImmediate(this.flushLate);
    } catch (error) {
      this.fail(error);
    }
  }

  end(): void {
    this.originals.end();
    this.inTurn(() =>
      after(this.run.end(), () => after(this.outbox.idle(), () => void (this.feed ? this.feed.end() : this.finish()))),
    );
  }

  /** The source has failed. What it gave before is still checked, but an unfinished run has no summary. */
  endWith(error: unknown): void {
    const durable = (): Wait => (this.plan.window ? this.feed?.durable() : undefined);
    this.inTurn(() => after(durable(), () => after(this.outbox.idle(), () => void this.fail(error))));
  }

  room(): Wait {
    const half = Math.min(2 * this.batchSize, (this.options.bufferSize ?? DEFAULT_BUFFER) / 2);
    return this.waiting < half || this.closed ? undefined : after(this.run.turns.idle(), () => this.outbox.idle());
  }

  /** Resolves once all that was asked of it so far has been done, or has failed. */
  async settled(): Promise<void> {
    await this.feed?.room();
    await this.run.turns.idle();
  }

  counters(): Counters {
    return this.run.counters();
  }

  /** Releases everything, and tells the listener nothing more. */
  cancel(): Promise<unknown> {
    this.closed = true;
    this.arrivals = new Arrivals(undefined);
    clearImmediate(this.immediate);
    this.options.signal?.removeEventListener('abort', this.abort);
    this.outbox.stop();
    return Promise.allSettled([this.run.release(), this.feed?.abort()]);
  }

  private readonly abort = (): void => this.fail(this.options.signal?.reason);

  private readonly flushLate = (): void => {
    this.immediate = undefined;
    this.flush();
  };

  private inTurn(task: () => Wait): void {
    this.flush();
    this.run.turns.add(task);
  }

  private flush(): void {
    const { arrivals } = this;
    const { records } = arrivals;
    if (records.length === 0) return;
    this.arrivals = new Arrivals(this.options.position);
    this.waiting += records.length;
    const cut = (from: number, to: number): Batch => {
      this.current = { arrivals, from };
      return arrivals.cut(from, to, this.plan.settings.clock);
    };
    this.run.turns.add(() =>
      after(this.run.push(records.length, cut), () => {
        this.waiting -= records.length;
        return undefined;
      }),
    );
    if (this.waiting - records.length > this.mostWaiting)
      this.fail(overflow(this.options.bufferSize ?? DEFAULT_BUFFER));
  }

  private tell(row: InvalidRow): void {
    if (this.closed) return;
    this.hasNewRows = true;
    this.testsWithRows.add(row.RULE_NAME);
    this.feed?.add(row);
    this.listener.onRow?.(row);
  }

  private answer(batch: Batch, sifted: Sifted, pending: boolean): undefined {
    const { arrivals, from } = this.current;
    const to = from + batch.length;
    this.unseen ??= new UnseenFields(this.run.table!);
    this.unseen.note(batch, sifted);
    const answers = (): Checked<T>[] =>
      checkedOf(this.originals.choose(arrivals.records.slice(from, to), arrivals.copies.slice(from, to)), sifted);
    if (pending) this.undecided.push(answers);
    else this.onceDurable(batch.length, () => void this.listener.onChecked?.(answers()));
  }

  private report(summary: Summary): Wait {
    const { gated, window } = this.plan;
    if (!this.options.onResult && !gated && !window) this.lastError = unheardErrors(summary, this.testsWithRows);
    const result = this.options.onResult?.(summary);
    if (!(result instanceof Promise)) return undefined;
    if (!this.plan.window) return result;
    // An endless stream goes on meanwhile, since the caller may be waiting for it to answer or to close.
    result.catch((error: unknown) => {
      if (this.closed) throw error;
      this.fail(error);
    });
    return undefined;
  }

  private onceDurable(records: number, deliver: () => Wait): undefined {
    const durable = this.plan.window && this.hasNewRows ? this.feed?.durable() : undefined;
    // It is awaited only when its turn comes.
    durable?.catch(() => {});
    this.hasNewRows = false;
    this.waiting += records;
    this.outbox.add(() =>
      after(durable, () => {
        this.waiting -= records;
        return this.closed ? undefined : deliver();
      }),
    );
  }

  private openExport(): ExportFeed | undefined {
    const { export: destination, exportName: name } = this.options;
    if (destination === undefined) return undefined;
    const { suite: rules, table, window } = this.plan;
    const exportOptions = exportOptionsOf(destination, {
      ...this.options,
      rules,
      table,
      name,
      endless: window !== undefined,
    });
    return new ExportFeed(destination, exportOptions, {
      next: () => {},
      error: (error) => this.fail(error),
      complete: () => this.finish(),
    });
  }

  private finish(): void {
    this.close(() => (this.lastError ? this.listener.onError(this.lastError) : this.listener.onEnd()));
  }

  private fail(error: unknown): void {
    this.close(() => this.listener.onError(error));
  }

  private close(tell: () => void): void {
    if (this.closed) return;
    const released = this.cancel();
    const holdsMore = this.feed !== undefined || this.plan.tests.some(({ shape }) => shape.kind === 'query');
    if (holdsMore) void released.then(tell);
    else tell();
  }
}

/** To a caller who sees only rows, a test that could not run looks the same as one that passed. */
function unheardErrors({ results }: Summary, testsWithRows: ReadonlySet<string | null>): RowgateError | undefined {
  const lines = results
    .filter(
      ({ name, status, message }) => status === 'error' && !testsWithRows.has(name) && !isPlainAbsence(message ?? ''),
    )
    .map(({ name, message }) => `\n  ${name}: ${message}`);
  if (lines.length === 0) return undefined;
  return new RowgateError(
    `These tests could not run. Correct them, or take the summary with onResult:${lines.join('')}`,
  );
}

function overflow(bufferSize: number): RowgateError {
  return new RowgateError(
    `Records arrive faster than they can be checked: more than ${bufferSize} are waiting for an asynchronous rule, a reference or the export. Feed them through pull(), gateStream() or gateRecords(), which pause their source, or raise bufferSize.`,
  );
}
