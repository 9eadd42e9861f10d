import { defer, finalize, type MonoTypeOperatorFunction, tap } from 'rxjs';
import type { Test } from '../../rules/suite.js';
import type { BatchOrigin, BatchPlace, News, Tally } from '../checks/check.js';
import { keyResults } from '../checks/distinct-results.js';
import type { BatchKeys } from '../checks/duplicate-check.js';
import { DuplicateCheck } from '../checks/duplicate-check.js';
import type { Failure } from '../evidence/failures.js';
import { failuresOf } from '../evidence/failures.js';
import { KeyGroups } from '../keys/key-groups.js';
import type { Repeat } from '../keys/key-index.js';
import { KeyIndex } from '../keys/key-index.js';
import { RecentKeys } from '../keys/recent-keys.js';
import type { Described, RepeatedRecords, Resolution, Resolved } from '../keys/repeated-keys.js';
import { repeatDescriber, resolveRange } from '../keys/repeated-keys.js';
import type { HashRange, KeyChunk } from '../keys/resolve-keys.js';
import { hashRanges } from '../keys/resolve-keys.js';
import type { Message } from '../messages.js';
import { RecordMarks } from '../records/record-marks.js';
import { Scratch } from '../spill/scratch.js';
import { SnapshotLog } from '../spill/snapshot-log.js';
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
      return source.pipe(
        tallyChecks(({ check, test }, table, run) => {
          if (!(check instanceof DuplicateCheck)) return undefined;
          const kept = new KeptKeys(check, test!, table, run, pool);
          const { eager, isGated, isWindow } = table.plan;
          if (!eager && !isGated) return kept;
          const share = INDEX_SHARE / table.checks.filter((each) => each.check instanceof DuplicateCheck).length;
          const { scratch } = run;
          return new IndexedKeys(
            kept,
            isWindow ? stream.indexOf(test!.test, scratch.allowance * share) : new KeyIndex(scratch, share),
          );
        }),
        tap((message) => stream.pass(message)),
        finalize(() => stream.release()),
      );
    });
}

interface RepeatFinder {
  /** Adds a batch's entries, and returns those whose key was met before. */
  add(entries: Int32Array, batch: number, origin?: BatchOrigin): Repeat[];
  release?(): void;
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
      add: (entries, batch, origin) => {
        const { windows: window, records } = this;
        const stamp = horizon === undefined ? window : performance.now();
        const stampOf = (row: number): number => (horizon?.unit === 'records' ? records + row : stamp);
        return keys.add(entries, batch, {
          window,
          stampOf,
          positionOf: (row) => origin?.records.positionOf?.(origin.from + row),
        });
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
    const { run, check, places } = this;
    const wantsGroups = this.test.results!.wanted;
    const groups = new KeyGroups(run.scratch);
    const setup = this.resolution(run.settings.threads);
    const resolving: Task<HashRange, Resolved> = { name: 'resolve', setup, run: (range) => resolveRange(setup, range) };
    for await (const resolved of resultsOf(resolving, hashRanges(setup.chunks, setup.memory), this.pool)) {
      if (resolved.groups) groups.add(resolved.groups);
      yield { resultCount: wantsGroups ? 0 : resolved.repeatedKeys };
    }
    yield* keyResults(groups, check.parts, this.snapshots);

    const { plan } = this.table;
    const describe = repeatDescriber(check, plan);
    const describing: Task<RepeatedRecords, Described> = {
      name: 'describe',
      setup: { plan, test: this.test.test },
      run: (item) => [describe(item)],
    };
    for await (const { batch, failures } of resultsOf(
      describing,
      this.repeatedRecords(new RecordMarks(setup.marks)),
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
      marks: RecordMarks.sharedBits(this.table.records),
      memory: this.run.scratch.allowance / 4 / threads,
      wantsGroups: this.test.results!.wanted,
    };
  }

  /** The marked records, with the snapshots that describe them. */
  private *repeatedRecords(marks: RecordMarks): Generator<RepeatedRecords> {
    let batches: RepeatedRecords['batches'][number][] = [];
    let first: BatchPlace | undefined;

    const take = (): RepeatedRecords => {
      const item = { batch: first!.index, batches, wantsEvidence: this.run.wantsEvidence(this.test) };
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

/** Looks each key up as it comes. A stream tells a repeat at once; a bounded run only holds it back at the gate. */
class IndexedKeys implements Tally<BatchKeys> {
  private readonly told = new RecordMarks();
  /** In a window, where equal keys need not be repeats: the records of each key, by the index of its first. */
  private readonly counts = new Map<number, { readonly first: Repeat; records: number }>();

  constructor(
    private readonly kept: KeptKeys,
    private readonly index: RepeatFinder,
  ) {}

  add(keys: BatchKeys, place: BatchPlace, origin?: BatchOrigin): News | undefined {
    const { kept } = this;
    const { eager, isGated, isWindow } = kept.table.plan;
    kept.add(keys, place);
    const found = this.index.add(keys.entries!, place.index, origin);
    if (found.length === 0) return undefined;
    const repeats = isGated
      ? found.map(({ row }) => ({ row, evidence: () => this.failure(place.index, row).evidence! }))
      : [];
    if (!eager) return { repeats };

    const indexOf = ({ firstBatch, firstRow }: Repeat): number => kept.places[firstBatch]!.firstIndex + firstRow;
    const firsts = found.filter((repeat) => this.told.mark(indexOf(repeat))).sort((a, b) => indexOf(a) - indexOf(b));
    // The repeat of a key from an earlier window is its own first.
    const others = found.filter((repeat) => indexOf(repeat) !== place.firstIndex + repeat.row);
    const wantsRows = kept.test.results!.wanted;
    for (const first of wantsRows && isWindow ? found : []) {
      this.counts.set(indexOf(first), { first, records: (this.counts.get(indexOf(first))?.records ?? 1) + 1 });
    }
    const failures = [
      ...firsts.map(({ firstBatch, firstRow }) => ({
        place: kept.places[firstBatch]!,
        failures: failuresOf([this.failure(firstBatch, firstRow)]),
      })),
      { place, failures: failuresOf(others.map(({ row }) => this.failure(place.index, row))) },
    ];
    return { repeats, failures, resultCount: wantsRows ? 0 : firsts.length };
  }

  finish(): Iterable<News> | AsyncIterable<News> {
    const { kept } = this;
    const { eager, isWindow } = kept.table.plan;
    this.index.release?.();
    if (!eager) return kept.finish();
    if (!isWindow) return kept.test.results!.wanted ? kept.results() : [];
    const resultRows = [...this.counts.values()].map(({ first, records }) => [
      ...kept.check.parts.map((part) => part.text(kept.snapshots.records(first.firstBatch), first.firstRow)),
      `${records}`,
    ]);
    return [{ resultRows }];
  }

  private failure(batch: number, row: number): Failure {
    const records = this.kept.snapshots.records(batch);
    return {
      check: 0,
      row,
      line: records.batch.line?.(row) ?? -1,
      evidence: this.kept.check.template.evidence(records, row),
    };
  }
}
