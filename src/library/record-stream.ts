import { isPromise } from 'node:util/types';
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
import type { BatchMessage, Message, SourceMessage } from '../engine/messages.js';
import { pipeline } from '../engine/pipeline.js';
import type { Acknowledged, Wait } from '../engine/pull.js';
import { acknowledge, after, expand, pullMessages, queue, waitFor } from '../engine/pull.js';
import { isPlainAbsence } from '../engine/state/absent-field.js';
import type { Run } from '../engine/state/run.js';
import type { TestRows } from '../engine/state/test-rows.js';
import { originalIfUnchanged } from '../formats/objects/copy-record.js';
import type { GateMessage } from '../gate/decide-records.js';
import { decideRecords } from '../gate/decide-records.js';
import type { Verdicts } from '../gate/verdicts.js';
import type { LookupShape } from '../rules/shape.js';
import { contentMessages } from '../run/file-run.js';
import { outcomeOf } from '../run/outcome.js';
import { pace } from '../run/pace.js';
import { isFixed } from '../run/references/parents.js';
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
import type { Paced } from './pull.js';
import { plainRecords } from './reading/plain-records.js';
import type { TableReader } from './reading/table-reader.js';
import type { Sent } from './record-batcher.js';
import { RecordBatcher } from './record-batcher.js';
import { valueReader } from './record-value.js';
import { RowLabels } from './row-labels.js';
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

/** An input whose batches take the place of the caller's records. */
export interface StreamInput {
  readonly reader: TableReader;
  /** What comes after the stream, and can ask it to wait. */
  readonly paced: readonly Paced[];
}

/** One stream of the caller's records through the pipeline, with the library's sinks. Subscribe to `outputs` once. */
export class RecordStream<T> {
  readonly source: RecordBatcher<T>;
  readonly outputs: Observable<StreamOutput<T>>;
  /** Resolves when everything has been released, after `outputs` has ended or been unsubscribed from. */
  released: Promise<unknown> = Promise.resolve();
  isClosed = false;
  private stream: Stream;
  /** Those of the latest run. */
  private labels!: RowLabels;
  private readonly closed = new AbortController();
  private readonly failures = new Subject<never>();
  private readonly stopped = new Subject<void>();
  private isCutShort = false;
  private feed: ExportFeed | undefined;
  /** The latest run. The counters include it only once it has ended. */
  private run: Run | undefined;
  private totals = NO_COUNTERS;
  private isRunOpen = false;
  /** Not those that stopped before the last record, whose rows are incomplete. */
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
    private readonly input?: StreamInput,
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
      const holdsMore =
        (this.feed ?? this.input) !== undefined || plan.tests.some(({ shape }) => shape.kind === 'query');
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
    if (this.input === undefined) return;
    subscriber.add(
      pullMessages(this.read(this.input.reader)).subscribe({
        next: (message) => source.messages.next(message),
        error: (error) => this.endWith(error),
        complete: () => source.end(),
      }),
    );
  }

  private async *read(reader: TableReader): AsyncGenerator<SourceMessage> {
    const { plan } = this;
    // It is done once the header and the references have been read.
    yield { kind: 'tick' };
    const needed = plan.window ? undefined : () => this.run!.table(plan.table).neededColumns();
    yield* reader.messages(this.stream.isWhole === true, needed, this.source.position);
  }

  private async openInput(reader: TableReader): Promise<void> {
    const { gated, window, references } = this.plan;
    const header = await reader.open();
    const isWhole = reader.isFile && !gated && !window && [...references.values()].every(isFixed);
    this.stream = { ...this.stream, suite: reader.suite, header, isWhole };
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
    if (this.input) yield this.openInput(this.input.reader);
    const { stream } = this;
    const loading = loadParents(stream, this.closed.signal);
    if (loading) yield loading;
    for (const [table, contents] of queriedParents(stream)) yield* contentMessages(table, contents);
    if (!this.input) yield { kind: 'part', table: stream.table, part: { ...stream.header, firstLine: 1 } };
  }

  private takeRows(message: Message, subscriber: Subscriber<StreamOutput<T>>): void {
    if (message.kind === 'run-start') this.labels = new RowLabels(this.plan, this.options.positionAttribute);
    if (message.kind === 'batch') this.labels.note(message);
    if (message.kind === 'summary') {
      this.totals = withRun(this.totals, message.run, this.plan.table, true);
      this.isRunOpen = false;
    }
    if (this.plan.settings.wantsInvalidRows) for (const rows of message.rows ?? []) this.passOn(rows, subscriber);
    if (message.kind !== 'batch') return;
    for (const { test } of message.table.checks) if (test?.running === false) this.testsWithRows.delete(test.test.name);
  }

  private passOn(rows: TestRows, subscriber: Subscriber<StreamOutput<T>>): void {
    for (let index = 0; index < rows.length && !this.isClosed; index++) {
      const row = this.labels.rowAt(rows, index);
      this.testsWithRows.add(row.RULE_NAME);
      this.feed?.add(row);
      if (!this.plan.gated) subscriber.next({ row });
    }
  }

  /** Extracts the caller's outputs from each message, so that later batches can be checked while the export commits. */
  private deliveries(): OperatorFunction<Message & Partial<GateMessage>, Delivery<T>> {
    const { source, plan, input } = this;
    const whenRoom =
      input && pace([source, ...input.paced.map((each) => ({ whenReady: () => each.room() }))], undefined);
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
        const notices = [
          ...new Set([...message.summary.notices, ...this.labels.notices(), ...(input?.reader.notices ?? [])]),
        ];
        input?.reader.notices.clear();
        const { summary } = outcomeOf(message.run, { ...message.summary, notices }, plan.skipped);
        const answers = (): Checked<T>[] =>
          undecided.flatMap((each) => each()).map((each, at) => withLateFailures(each, message.late!.get(at)));
        return { durable: durable(), summary, ...(message.circular?.length && { answers }), done() {} };
      }
      if (message.kind !== 'batch' || message.verdicts === undefined) return undefined;
      const { verdicts, batch, table, place } = message;
      unseen ??= new UnseenFields(table);
      // A header shows at once which columns there are.
      if (table.plan.scope.open && batch!.document) unseen.note(batch!, verdicts);
      const answers = input ? answersFromInput<T>(message, verdicts) : this.answersForCaller(message, verdicts);
      if (message.circular?.length) return void undecided.push(answers);
      source.hold(place.length);
      return { durable: durable(), answers, done: () => source.hold(-place.length) };
    };
    return concatMap((message) => {
      const delivery = deliveryOf(message);
      const wait = after(this.feed?.whenReady(), () => whenRoom?.());
      const acknowledged = (wait ? from(wait) : EMPTY).pipe(ignoreElements(), tap({ complete: () => message.done() }));
      return delivery ? concat(of(delivery), acknowledged) : acknowledged;
    });
  }

  private answersForCaller({ origin, place, table }: BatchMessage, verdicts: Verdicts): () => Checked<T>[] {
    const { records, copies } = origin!.records as PendingRecords<T>;
    const [from, to] = [origin!.from, origin!.from + place.length];
    return () => {
      const [own, copied] = [records.slice(from, to), copies.slice(from, to)];
      const checked = copied.map((copy, row) => originalIfUnchanged(own[row]!, copy));
      return checkedOf(this.source.originals.choose(own, copied), verdicts, valueReader(table.plan), checked, own);
    };
  }

  private report(summary: Summary): Wait {
    const { gated, window } = this.plan;
    const { onResult } = this.options;
    const error = onResult || gated || window ? undefined : unreportedErrors(summary, this.testsWithRows);
    if (error) this.lastError = { error };
    const result = onResult?.(summary);
    // Under Jest, a promise from one of Node's own modules is no instance of `Promise`.
    if (!isPromise(result)) return undefined;
    if (!window) return result.then(() => {});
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
    this.released = Promise.allSettled([this.run?.release(), this.feed?.abort(), this.input?.reader.close()]);
  }
}

/** The records are made at once, since their batch is on loan. */
function answersFromInput<T>({ batch, place, table: { plan } }: BatchMessage, verdicts: Verdicts): () => Checked<T>[] {
  const part = { path: place.path, reading: plan.table.reading, notices: () => [] };
  const records = plainRecords(batch!, plan.table, part, place) as T[];
  const names = batch!.isColumnar ? plan.scope.columns.map(({ name }) => name) : [];
  const read = valueReader(
    plan,
    names.filter((name) => batch!.storedType?.(name) && batch!.column(name)?.isTyped),
  );
  return () => checkedOf(records, verdicts, read);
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
    { code: 'RULES_INVALID' },
  );
}
