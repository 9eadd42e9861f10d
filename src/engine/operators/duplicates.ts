import { defer, finalize, type MonoTypeOperatorFunction, map, tap } from 'rxjs';
import type { Test } from '../../rules/suite.js';
import type { BatchOrigin, BatchPlace, News, Tally } from '../checks/check.js';
import { keyResults } from '../checks/distinct-results.js';
import type { BatchKeys } from '../checks/duplicate-check.js';
import { DuplicateCheck } from '../checks/duplicate-check.js';
import { elementPositions } from '../elements/element-tally.js';
import type { Failure } from '../evidence/failures.js';
import { failuresOf } from '../evidence/failures.js';
import { repeatsAmongKept, type TakenKeys, withAccepted } from '../keys/key-claims.js';
import { KeyGroups } from '../keys/key-groups.js';
import type { Repeat } from '../keys/key-index.js';
import { KeyIndex } from '../keys/key-index.js';
import type { KeySet } from '../keys/key-set.js';
import { RecentKeys } from '../keys/recent-keys.js';
import type { Described, RepeatedRecords, Resolution, Resolved } from '../keys/repeated-keys.js';
import { repeatDescriber, resolveRange } from '../keys/repeated-keys.js';
import type { HashRange, KeyChunk } from '../keys/resolve-keys.js';
import { hashRanges } from '../keys/resolve-keys.js';
import type { BatchMessage, Message } from '../messages.js';
import { RecordMarks } from '../records/record-marks.js';
import { Scratch } from '../spill/scratch.js';
import { SnapshotLog } from '../spill/snapshot-log.js';
import type { PlannedCheck } from '../state/planned-check.js';
import type { Run } from '../state/run.js';
import type { TableState } from '../state/table-state.js';
import type { TestState } from '../state/test-state.js';
import type { Task } from '../threads/worker-pool.js';
import { resultsOf, type WorkerPool } from '../threads/worker-pool.js';
import type { Span } from '../windows/span.js';
import { tallyChecks } from './tally.js';

/** One task describes the repeats among about this many records, whose snapshots it holds all at once. */
const RECORDS_PER_TASK = 65_536;
/** The share of the allowance for the indexes of a table's keys. */
const INDEX_SHARE = 0.5;

/**
 * Finds the records whose key is on more than one. A bounded run resolves its keys at the end, range by range of their
 * hashes and in every thread. A stream, and a gate, also look each key up as it comes.
 * @param horizon How far back an endless stream looks. Without it, that is to the start of the window.
 */
export function findDuplicates(horizon?: Span, pool?: WorkerPool): MonoTypeOperatorFunction<Message> {
  return (source) =>
    defer(() => {
      const stream = new StreamKeys(horizon);
      const indexed = new WeakMap<PlannedCheck, IndexedKeys>();
      return source.pipe(
        map((message) =>
          message.kind === 'batch' && message.run.settings.freesRejectedKeys ? withRepeats(message, indexed) : message,
        ),
        tallyChecks((planned, table, run) => {
          const { check, test } = planned;
          if (!(check instanceof DuplicateCheck)) return undefined;
          const kept = new KeptKeys(check, test!, table, run, pool);
          const { eager, isGated, isWindow, hasKeyClaims } = table.plan;
          if (!eager && !isGated && !hasKeyClaims) return kept;
          const share = INDEX_SHARE / table.checks.filter((each) => each.check instanceof DuplicateCheck).length;
          const { scratch } = run;
          const own = isWindow ? stream.indexOf(test!.test, scratch.allowance * share) : indexOf(scratch, share);
          const accepted = run.settings.acceptedKeys?.(test!.test);
          const tally = new IndexedKeys(kept, accepted ? afterAccepted(own, accepted, scratch) : own);
          indexed.set(planned, tally);
          return tally;
        }),
        tap((message) => stream.pass(message)),
        finalize(() => stream.release()),
      );
    });
}

/** Finds the repeats of all a batch's duplicate tests, leaving free the keys of the records that are held back. */
function withRepeats<T extends BatchMessage>(message: T, indexed: WeakMap<PlannedCheck, IndexedKeys>): T {
  const { table, result, place, origin } = message;
  const { failures } = result;
  const failed = new Uint8Array(result.length);
  for (let at = 0; at < failures.length; at++) {
    const { test, wholeTable } = table.tests[failures.checks[at]!]!;
    if (test.severity === 'error' && !wholeTable) failed[failures.rows[at]!] = 1;
  }
  const claims = table.checks.flatMap((planned) => {
    const keys = indexed.has(planned) ? planned.partialIn<BatchKeys>(result) : undefined;
    if (keys === undefined) return [];
    const taken = indexed.get(planned)!.index.forBatch(place.index, origin);
    return [{ planned, keys, entries: keys.entries!, taken, isError: planned.test!.test.severity === 'error' }];
  });
  const checks = [...result.checks];
  for (const [at, repeats] of repeatsAmongKept(claims, failed).entries()) {
    const { planned, keys } = claims[at]!;
    checks[planned.index] = { ...checks[planned.index]!, partial: { ...keys, repeats } };
  }
  return { ...message, result: { ...result, checks } };
}

interface RepeatFinder {
  forBatch(batch: number, origin?: BatchOrigin, recordOf?: (row: number) => number): TakenKeys;
  release?(): void;
}

function indexOf(scratch: Scratch, share: number): RepeatFinder {
  const keys = new KeyIndex(scratch, share);
  return {
    forBatch: (batch) => ({ has: (entries, at) => keys.has(entries, at), add: (entries) => keys.add(entries, batch) }),
    release: () => keys.release(),
  };
}

function afterAccepted(own: RepeatFinder, accepted: KeySet, scratch: Scratch): RepeatFinder {
  const met = new KeyIndex(scratch);
  return {
    forBatch: (batch, ...where) => withAccepted(own.forBatch(batch, ...where), accepted, met, batch),
    release(): void {
      own.release?.();
      met.release();
    },
  };
}

/** The keys of an endless stream, which outlast its windows. */
class StreamKeys {
  private readonly keys = new Map<Test, RecentKeys>();
  /** It only lends files, since each test's keys keep to their own share of the memory. */
  private readonly scratch = new Scratch(0);
  private windows = 0;
  private records = 0;

  constructor(private readonly horizon: Span | undefined) {}

  indexOf(test: Test, memory: number): RepeatFinder {
    const { horizon } = this;
    const keys = this.keys.get(test) ?? new RecentKeys(horizon?.amount ?? 0, this.scratch, memory);
    this.keys.set(test, keys);
    return {
      forBatch: (batch, origin, recordOf) => {
        const { windows: window, records } = this;
        const stamp = horizon === undefined ? window : performance.now();
        const stampOf = (row: number): number =>
          horizon?.unit === 'records' ? records + (recordOf?.(row) ?? row) : stamp;
        const positionOf = (row: number): unknown => origin?.records.positionOf?.(origin.from + row);
        const place = { window, stampOf, positionOf: recordOf ? elementPositions(positionOf, recordOf) : positionOf };
        return {
          has: (entries, at) => keys.has(entries, at, place),
          add: (entries) => keys.add(entries, batch, place),
        };
      },
    };
  }

  pass(message: Message): void {
    if (message.kind === 'batch') this.records += message.place.length;
    if (message.kind === 'run-end') this.windows++;
  }

  release(): void {
    this.scratch.release();
  }
}

/** A table's keys and snapshots, wherever their threads keep them, to be resolved at the end. */
class KeptKeys implements Tally<BatchKeys> {
  readonly snapshots: SnapshotLog;
  readonly places: BatchPlace[] = [];
  private readonly chunks: KeyChunk[] = [];

  constructor(
    readonly check: DuplicateCheck,
    readonly test: TestState,
    readonly table: TableState,
    private readonly run: Run,
    private readonly pool: WorkerPool | undefined,
  ) {
    this.snapshots = new SnapshotLog(check.template.columns, table.plan, run.scratch);
  }

  add({ kept, snapshot }: BatchKeys, place: BatchPlace): undefined {
    this.places[place.index] = place;
    this.snapshots.chunks[place.index] = snapshot;
    if (kept === undefined) return;
    this.chunks.push({ ...kept, batch: place.index });
    this.snapshots.beside[place.index] = { parts: this.check.keyParts, keys: kept };
  }

  async *finish(): AsyncGenerator<News> {
    const { run, check } = this;
    const wantsGroups = this.test.results!.wanted;
    const groups = new KeyGroups(run.scratch);
    const setup = this.resolution(run.settings.threads);
    const resolving: Task<HashRange, Resolved> = { name: 'resolve', setup, run: (range) => resolveRange(setup, range) };
    for await (const resolved of resultsOf(resolving, hashRanges(setup.chunks, setup.memory), this.pool)) {
      if (resolved.groups) groups.add(resolved.groups);
      yield { resultCount: wantsGroups ? 0 : resolved.repeatedKeys };
    }
    yield* keyResults(groups, check.parts, this.snapshots);
    yield* this.failures(new RecordMarks(setup.marks), false);
  }

  /** The evidence for the marked records. */
  async *failures(marks: RecordMarks, areAccepted: boolean): AsyncGenerator<News> {
    const { check, places } = this;
    const { plan } = this.table;
    const describe = repeatDescriber(check, plan);
    const describing: Task<RepeatedRecords, Described> = {
      name: 'describe',
      setup: { plan, test: this.test.test },
      run: (item) => [describe(item)],
    };
    for await (const { batch, failures } of resultsOf(
      describing,
      this.repeatedRecords(marks, areAccepted),
      this.pool,
    )) {
      yield { failures: [{ place: places[batch]!, failures }] };
    }
  }

  /** Only the result rows, for a stream that has told each failure as it came. */
  *results(): Generator<News> {
    const groups = new KeyGroups(this.run.scratch);
    const setup = this.resolution(1);
    for (const range of hashRanges(setup.chunks, setup.memory)) {
      for (const resolved of resolveRange(setup, range)) groups.add(resolved.groups!);
      yield {};
    }
    yield* keyResults(groups, this.check.parts, this.snapshots);
  }

  private resolution(threads: number): Resolution {
    return {
      chunks: this.chunks,
      firstIndexes: Float64Array.from(this.places, ({ firstIndex }) => firstIndex),
      marks: RecordMarks.sharedBits(this.places.reduce((_, { firstIndex, length }) => firstIndex + length, 0)),
      memory: this.run.scratch.allowance / 4 / threads,
      wantsGroups: this.test.results!.wanted,
    };
  }

  /** The marked records, with the snapshots that describe them. */
  private *repeatedRecords(marks: RecordMarks, areAccepted: boolean): Generator<RepeatedRecords> {
    let batches: RepeatedRecords['batches'][number][] = [];
    let first: BatchPlace | undefined;

    const take = (): RepeatedRecords => {
      const item = { batch: first!.index, batches, areAccepted, wantsEvidence: this.run.wantsEvidence(this.test) };
      [batches, first] = [[], undefined];
      return item;
    };
    for (const place of this.places) {
      const rows = marks.rows(place.firstIndex, place.length);
      // Rows and lines count from the first batch, so they must be of one part.
      if (first && (place.part !== first.part || place.firstIndex + place.length - first.firstIndex > RECORDS_PER_TASK))
        yield take();
      if (rows.length === 0) continue;
      first ??= place;
      const offset = { row: place.firstIndex - first.firstIndex, line: place.firstLine - first.firstLine };
      batches.push({ snapshot: this.snapshots.chunks[place.index]!, keys: this.chunks[place.index]!, rows, offset });
    }
    if (first) yield take();
  }
}

/**
 * Looks each key up as it comes. A stream tells a repeat at once. A bounded run holds it back at the gate, and tells
 * it at the end, so that the order of the export does not depend on the batches.
 */
class IndexedKeys implements Tally<BatchKeys> {
  /** The first record of each repeated key. */
  private readonly told = new RecordMarks();
  /** The records that a bounded run has yet to tell, where the keys alone would not show them. */
  private readonly waiting = { repeated: new RecordMarks(), accepted: new RecordMarks() };
  /** Where equal keys need not be repeats: the records of each key, by the index of its first. */
  private readonly counts = new Map<number, { readonly first: Repeat; records: number }>();

  constructor(
    private readonly kept: KeptKeys,
    readonly index: RepeatFinder,
  ) {}

  add(keys: BatchKeys, place: BatchPlace, origin?: BatchOrigin, recordOf?: (row: number) => number): News | undefined {
    const { kept } = this;
    const { eager, isGated, isWindow, hasKeyClaims } = kept.table.plan;
    kept.add(keys, place);
    const found = keys.repeats ?? this.index.forBatch(place.index, origin, recordOf).add(keys.entries!);
    if (found.length === 0) return undefined;
    const repeats = isGated
      ? found.map((repeat) => ({
          row: repeat.row,
          evidence: () => this.failure(place.index, repeat.row, repeat).evidence!,
        }))
      : [];
    if (!eager && !hasKeyClaims) return { repeats };

    const indexOf = ({ firstBatch, firstRow }: Repeat): number => kept.places[firstBatch]!.firstIndex + firstRow;
    const firsts = found.filter((repeat) => this.told.mark(indexOf(repeat))).sort((a, b) => indexOf(a) - indexOf(b));
    const wantsRows = kept.test.results!.wanted;
    for (const first of wantsRows && (isWindow || hasKeyClaims) ? found : []) {
      this.counts.set(indexOf(first), { first, records: (this.counts.get(indexOf(first))?.records ?? 1) + 1 });
    }
    const resultCount = wantsRows ? 0 : firsts.length;
    if (!eager) {
      for (const repeat of found) {
        const marks = repeat.isAccepted ? this.waiting.accepted : this.waiting.repeated;
        for (const index of [indexOf(repeat), place.firstIndex + repeat.row]) marks.mark(index);
      }
      return { repeats, resultCount };
    }
    // The repeat of a key from an earlier window is its own first.
    const others = found.filter((repeat) => indexOf(repeat) !== place.firstIndex + repeat.row);
    const failures = [
      ...firsts.map((first) => ({
        place: kept.places[first.firstBatch]!,
        failures: failuresOf([this.failure(first.firstBatch, first.firstRow, first)]),
      })),
      { place, failures: failuresOf(others.map((repeat) => this.failure(place.index, repeat.row, repeat))) },
    ];
    return { repeats, failures, resultCount };
  }

  finish(): Iterable<News> | AsyncIterable<News> {
    const { kept } = this;
    const { eager, isWindow, hasKeyClaims } = kept.table.plan;
    this.index.release?.();
    if (isWindow || hasKeyClaims) return eager ? [this.results()] : this.tellWaiting();
    if (!eager) return kept.finish();
    return kept.test.results!.wanted ? kept.results() : [];
  }

  private async *tellWaiting(): AsyncGenerator<News> {
    yield this.results();
    yield* this.kept.failures(this.waiting.repeated, false);
    yield* this.kept.failures(this.waiting.accepted, true);
  }

  private results(): News {
    const { check, snapshots } = this.kept;
    const resultRows = [...this.counts.values()].map(({ first, records }) => [
      ...check.parts.map((part) => part.text(snapshots.records(first.firstBatch), first.firstRow)),
      `${records}`,
    ]);
    return { resultRows };
  }

  private failure(batch: number, row: number, { isAccepted }: Repeat): Failure {
    const { check, snapshots } = this.kept;
    const records = snapshots.records(batch);
    const evidence = (isAccepted ? check.acceptedTemplate : check.template).evidence(records, row);
    return { check: 0, row, line: records.batch.line?.(row) ?? -1, evidence };
  }
}
