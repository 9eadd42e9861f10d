import {
  concat,
  concatMap,
  concatWith,
  defer,
  EMPTY,
  from,
  ignoreElements,
  Observable,
  type OperatorFunction,
  of,
  Subject,
  type Subscriber,
  takeUntil,
  tap,
  identity as unchanged,
} from 'rxjs';
import { RowgateError } from '../data/errors.js';
import type { InvalidRow } from '../data/invalid-row.js';
import type { Message, SourceMessage } from '../engine/messages.js';
import { pipeline } from '../engine/pipeline.js';
import type { Acknowledged, Wait } from '../engine/pull.js';
import { acknowledge, expand, queue, waitFor } from '../engine/pull.js';
import { isPlainAbsence } from '../engine/state/absent-field.js';
import type { Run } from '../engine/state/run.js';
import type { TestRows } from '../engine/state/test-rows.js';
import type { GateMessage } from '../gate/decide-records.js';
import { decideRecords } from '../gate/decide-records.js';
import type { LookupShape } from '../rules/shape.js';
import { outcomeOf } from '../run/outcome.js';
import type { Stream } from '../run/stream.js';
import { loadParents, openWindow, queriedParents } from '../run/stream.js';
import { failOnAbort } from '../run/until-done.js';
import type { Summary } from '../verdict/summary.js';
import type { Checked } from './checked.js';
import { checkedOf, withLateFailures } from './checked.js';
import type { Counters } from './counters.js';
import { NO_COUNTERS, withRun } from './counters.js';
import { ExportFeed } from './export-feed.js';
import { exportOptionsOf } from './export-to.js';
import type { StreamOptions } from './options.js';
import { Originals, type PendingRecords } from './pending-records.js';
import { compilePrecheck, type Precheck } from './precheck/precheck.js';
import type { Sent } from './record-batcher.js';
import { RecordBatcher } from './record-batcher.js';
import { isFixed } from './references.js';
import type { StreamPlan } from './stream-plan.js';
import { UnseenFields } from './unseen-fields.js';
/** What a stream gives its caller: an invalid row as soon as it is known, or from a gate the answers for some records. */
export type StreamOutput<T> = { readonly row: InvalidRow } | { readonly checked: readonly Checked<T>[] };

/** An output for the caller. With a window, it is held until the invalid rows before it are durable. */
interface Delivery<T> extends Acknowledged {
  readonly durable?: Wait;
  readonly answers?: () => Checked<T>[];
  readonly summary?: Summary;
}

/** One stream of the caller's records through the pipeline, with the library's sinks. Subscribe to `outputs` once. */
export class RecordStream<T> {
  readonly source: RecordBatcher<T>;
  readonly outputs: Observable<StreamOutput<T>>;
  /** Resolves when everything has been released, after `outputs` has ended or been unsubscribed from. */
  released: Promise<unknown> = Promise.resolve();
  isClosed = false;
  private readonly stream: Stream;
  private readonly closed = new AbortController();
  private readonly failures = new Subject<never>();
  private readonly stopped = new Subject<void>();
  private isCutShort = false;
  private feed: ExportFeed | undefined;
  /** The latest run. The counters include it only once it has ended. */
  private run: Run | undefined;
  private totals = NO_COUNTERS;
  private isRunOpen = false;
  private readonly testsWithRows = new Set<string | null>();
  /** The error to end the stream with, once everything else is done. */
  private lastError: { readonly error: unknown } | undefined;

  /**
   * @param hasSource True for a stream, whose source keeps producing records while results are used. False for a
   * request.
   */
  constructor(
    private readonly plan: StreamPlan,
    private readonly options: StreamOptions<T>,
    hasSource = true,
  ) {
    this.source = new RecordBatcher(plan, options, new Originals<T>(hasSource), () => this.precheck());
    const parents = plan.openParents((change) => this.source.afterRecords(change));
    this.stream = { ...plan, parents, accepted: plan.openAccepted() };
    this.outputs = new Observable((subscriber) => this.subscribe(subscriber));
  }

  counters(): Counters {
    return this.isRunOpen ? withRun(this.totals, this.run!, this.plan.table, false) : this.totals;
  }

  /** The source has failed. What it gave before is still checked, but an unfinished run has no summary. */
  endWith(error: unknown): void {
    this.source.afterRecords(() => {
      this.lastError = { error };
      this.isCutShort = true;
      this.stopped.next();
    });
  }

  /** Resolves once the export is open and the records so far are checked, or the stream has ended. */
  async settled(): Promise<void> {
    await this.feed?.whenReady();
    const { signal } = this.closed;
    if (signal.aborted) return;
    await new Promise<void>((resolve) => {
      signal.addEventListener('abort', () => resolve());
      this.source.afterRecords(resolve);
    });
  }

  private subscribe(subscriber: Subscriber<StreamOutput<T>>): void {
    const { plan, options, source } = this;
    const published = new Subject<never>();
    this.feed = this.openExport(published);
    const open = (): Run => {
      this.run = openWindow(this.stream);
      this.isRunOpen = true;
      return this.run;
    };
    const finish = defer(() => {
      if (this.feed === undefined) return EMPTY;
      if (this.isCutShort) return plan.window ? from(this.feed.durable()).pipe(ignoreElements()) : EMPTY;
      this.feed.end();
      return published;
    });
    const answers = source.messages.pipe(
      queue(),
      expand<Sent, SourceMessage>((message) => (message.kind === 'start' ? this.opening() : undefined)),
      pipeline({ window: plan.window, horizon: plan.horizon, open }),
      takeUntil(this.stopped),
      (plan.gated ? decideRecords() : unchanged) as OperatorFunction<Message, Message & Partial<GateMessage>>,
      tap((message) => this.takeRows(message, subscriber)),
      this.deliveries(),
      queue(),
      waitFor(({ durable }) => durable),
      tap(({ answers }) => answers && subscriber.next({ checked: answers() })),
      waitFor(({ summary }) => summary && this.report(summary)),
      acknowledge(),
      ignoreElements(),
      concatWith(finish),
    );
    // The caller is told of the end only when everything is released, since the process may exit as soon as it is.
    const close = (tell: () => void): void => {
      const holdsMore = this.feed !== undefined || plan.tests.some(({ shape }) => shape.kind === 'query');
      this.release();
      if (holdsMore) void this.released.then(tell);
      else tell();
    };
    const running = answers.pipe(takeUntil(this.failures), failOnAbort(options.signal)).subscribe({
      error: (error) => close(() => subscriber.error(error)),
      complete: () => close(() => (this.lastError ? subscriber.error(this.lastError.error) : subscriber.complete())),
    });
    subscriber.add(running);
    subscriber.add(() => this.release());
    source.start();
  }

  private precheck(): Precheck | null | undefined {
    const { run, plan } = this;
    const table = run?.table(plan.table);
    if (!run || !table?.parts.length) return undefined;
    const hasKeysAtHand = ({ parent }: LookupShape): boolean => isFixed(plan.references.get(parent.table));
    return compilePrecheck(run, table, { hasKeysAtHand }) ?? null;
  }

  /** The messages that come before the caller's first record. */
  private *opening(): Generator<SourceMessage | Promise<void>> {
    const { stream } = this;
    const loading = loadParents(stream, this.closed.signal);
    if (loading) yield loading;
    for (const [table, { header, batches }] of queriedParents(stream)) {
      yield { kind: 'part', table, part: { ...header, firstLine: 1 } };
      yield { kind: 'content', table, input: { content: { batches }, notices: [], progress: () => undefined } };
      yield { kind: 'table-end', table };
    }
    yield { kind: 'part', table: stream.table, part: { ...stream.header, firstLine: 1 } };
  }

  private takeRows(message: Message, subscriber: Subscriber<StreamOutput<T>>): void {
    if (message.kind === 'summary') {
      this.totals = withRun(this.totals, message.run, this.plan.table, true);
      this.isRunOpen = false;
    }
    if (this.plan.settings.wantsInvalidRows) for (const rows of message.rows ?? []) this.passOn(rows, subscriber);
  }

  private passOn(rows: TestRows, subscriber: Subscriber<StreamOutput<T>>): void {
    for (let index = 0; index < rows.length && !this.isClosed; index++) {
      const row = rows.at(index);
      this.testsWithRows.add(row.RULE_NAME);
      this.feed?.add(row);
      if (!this.plan.gated) subscriber.next({ row });
    }
  }

  /** Extracts the caller's outputs from each message, so that later batches can be checked while the export commits. */
  private deliveries(): OperatorFunction<Message & Partial<GateMessage>, Delivery<T>> {
    const { source, plan } = this;
    const undecided: (() => Checked<T>[])[] = [];
    let unseen: UnseenFields | undefined;
    let hasNewRows = false;
    const durable = (): Wait => {
      const wait = plan.window && hasNewRows ? this.feed?.durable() : undefined;
      // It is awaited later, in order. Until then, a rejection must not count as unhandled.
      wait?.catch(() => {});
      hasNewRows = false;
      return wait;
    };
    const deliveryOf = (message: Message & Partial<GateMessage>): Delivery<T> | undefined => {
      hasNewRows ||= Boolean(message.rows?.length);
      if (message.kind === 'summary') {
        const { summary } = outcomeOf(message.run, message.summary, plan.skipped);
        const answers = (): Checked<T>[] =>
          undecided.flatMap((each) => each()).map((each, at) => withLateFailures(each, message.late!.get(at)));
        return { durable: durable(), summary, ...(message.circular?.length && { answers }), done() {} };
      }
      if (message.kind !== 'batch' || message.verdicts === undefined) return undefined;
      const { verdicts, batch, origin } = message;
      const { records, copies } = origin!.records as PendingRecords<T>;
      const [from, to] = [origin!.from, origin!.from + batch!.length];
      unseen ??= new UnseenFields(message.table);
      unseen.note(batch!, verdicts);
      const answers = (): Checked<T>[] =>
        checkedOf(source.originals.choose(records.slice(from, to), copies.slice(from, to)), verdicts);
      if (message.circular?.length) return void undecided.push(answers);
      source.hold(to - from);
      return { durable: durable(), answers, done: () => source.hold(from - to) };
    };
    return concatMap((message) => {
      const delivery = deliveryOf(message);
      const wait = this.feed?.whenReady();
      const acknowledged = (wait ? from(wait) : EMPTY).pipe(ignoreElements(), tap({ complete: () => message.done() }));
      return delivery ? concat(of(delivery), acknowledged) : acknowledged;
    });
  }

  private report(summary: Summary): Wait {
    const { gated, window } = this.plan;
    const { onResult } = this.options;
    const error = onResult || gated || window ? undefined : unreportedErrors(summary, this.testsWithRows);
    if (error) this.lastError = { error };
    const result = onResult?.(summary);
    if (!(result instanceof Promise)) return undefined;
    if (!window) return result;
    // An endless stream does not wait for `onResult`, which may itself be waiting for the stream to answer or to close.
    result.catch((cause: unknown) => {
      if (this.isClosed) throw cause;
      this.failures.error(cause);
    });
    return undefined;
  }

  private openExport(published: Subject<never>): ExportFeed | undefined {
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
      error: (error) => this.failures.error(error),
      complete: () => published.complete(),
    });
  }

  private release(): void {
    if (this.isClosed) return;
    this.isClosed = true;
    this.closed.abort();
    this.source.close();
    this.released = Promise.allSettled([this.run?.release(), this.feed?.abort()]);
  }
}

/** To a caller who sees only rows, a test that could not run looks the same as one that passed. */
function unreportedErrors({ results }: Summary, testsWithRows: ReadonlySet<string | null>): RowgateError | undefined {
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
