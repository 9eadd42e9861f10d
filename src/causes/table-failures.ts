import { looseName } from '../data/column-names.js';
import { TestError } from '../data/errors.js';
import type { BatchResult } from '../engine/batch-result.js';
import type { BatchPlace } from '../engine/checks/check.js';
import type { Wait } from '../engine/pull.js';
import { TableLayout } from '../engine/records/table-layout.js';
import { BatchLog, type CapturedBatch } from '../engine/spill/batch-log.js';
import { PartitionedLog } from '../engine/spill/partitioned-log.js';
import type { Scratch } from '../engine/spill/scratch.js';
import type { TableState } from '../engine/state/table-state.js';
import type { TestState } from '../engine/state/test-state.js';
import { rootsOf } from '../expression/array-paths.js';
import type { TablePart } from './cause.js';
import { type ExplanationWithSpread, type FailedBatch, type FailedTest, findCauses } from './find-causes.js';
import { TraitReader } from './traits.js';

const BATCHES_PER_PARTITION = 16;
const MOST_COLUMNS = 1000;
const FAILURES_SHARE = 0.125;

/** Keeps a table's records and which of them failed, in memory or on disk, until their causes can be sought. */
export class TableFailures {
  private readonly batches: BatchLog;
  /** Entries of a test's number, a batch and a row. A duplicate's comes long after its batch. */
  private readonly failures: PartitionedLog;
  private readonly tests = new Map<TestState, number>();
  private readonly places: Omit<FailedBatch, 'batch' | 'failures'>[] = [];
  private readonly columns = new Set<string>();
  /** By test: its last failing record, and how many failures were of further elements of one record. */
  private readonly latest = new Map<TestState, { index: number; repeats: number }>();
  private lastBatch = 0;

  constructor(
    private readonly table: TableState,
    private readonly scratch: Scratch,
  ) {
    this.batches = new BatchLog(scratch);
    this.failures = new PartitionedLog(0, scratch);
  }

  keep(result: BatchResult, { part, firstIndex, firstRecord, firstLine }: BatchPlace): void {
    const { problem } = this.table.capture!;
    if (problem !== undefined) throw new TestError(problem);
    const batch = this.table.capture!.partialIn<CapturedBatch>(result)!;
    this.batches.append(batch);
    this.places.push({ part, firstIndex, firstRecord, firstLine });
    for (const name of batch.names) this.columns.add(name);
  }

  /** @param index The record's, in its table. */
  fail(state: TestState, index: number): void {
    const { places } = this;
    const latest = this.latest.get(state) ?? this.latest.set(state, { index: -1, repeats: 0 }).get(state)!;
    if (latest.index === index) {
      latest.repeats++;
      return;
    }
    latest.index = index;
    // Failures mostly come in order, so the search starts from the batch of the last.
    while (places[this.lastBatch]!.firstIndex > index) this.lastBatch--;
    while ((places[this.lastBatch + 1]?.firstIndex ?? Number.POSITIVE_INFINITY) <= index) this.lastBatch++;
    const [batch, row] = [this.lastBatch, index - places[this.lastBatch]!.firstIndex];
    if (!this.tests.has(state)) this.tests.set(state, this.tests.size);
    this.failures.add(Math.floor(batch / BATCHES_PER_PARTITION), [this.tests.get(state)!, batch, row]);
    // The engine rebalances after each batch, but not among the failures that it tells at the end.
    if (this.failures.heldBytes > this.scratch.allowance * FAILURES_SHARE) this.failures.spill();
  }

  async findings(pace: () => Wait): Promise<Map<TestState, ExplanationWithSpread>> {
    const states = [...this.tests.keys()];
    const layout = new TableLayout(this.table.plan);
    const names = [...this.columns].sort().slice(0, MOST_COLUMNS);
    const readers = names.map((name): [string, TraitReader] => {
      const { parseOptions, type } = layout.column(name);
      return [name, new TraitReader(parseOptions, ['date', 'timestamp', 'instant'].includes(type.kind))];
    });
    const found = await findCauses({
      parts: this.table.parts.map(
        ({ header, records }): TablePart => ({ path: header.name, sheet: header.sheet?.name, records }),
      ),
      columns: new Map(readers),
      tests: states.map((state) => this.describe(state, names)),
      batches: (every) => this.replay(every, pace),
    });
    this.batches.release();
    this.failures.release();
    return new Map(states.map((state, place) => [state, found[place]!]));
  }

  /** What a test reads is no news about its failures. A malformed record has no values at all. */
  private describe(state: TestState, names: readonly string[]): FailedTest {
    const { shape, rule } = state.test;
    const read =
      shape.kind === 'json-schema' ? [] : (this.table.checks.find(({ test }) => test === state)?.check.columns ?? []);
    const blamed = state.samples.flatMap(({ ATTRIBUTE }) => ATTRIBUTE ?? []);
    const known = [...rootsOf(read, this.table.plan.scope), ...blamed, ...this.table.plan.table.primaryKey].map(pathOf);
    const isKnown = (path: string): boolean => known.some((other) => other.startsWith(path) || path.startsWith(other));
    return {
      failing: state.failed - this.latest.get(state)!.repeats,
      groupSize: shape.kind === 'duplicate' ? 2 : 1,
      columns: state.builtIn && rule === 'well_formed' ? [] : names.filter((name) => !isKnown(pathOf(name))),
    };
  }

  private async *replay(every: boolean, pace: () => Wait): AsyncGenerator<FailedBatch> {
    for (let first = 0; first < this.batches.length; first += BATCHES_PER_PARTITION) {
      const failing = this.failingRows(first / BATCHES_PER_PARTITION);
      for (const [offset, place] of this.places.slice(first, first + BATCHES_PER_PARTITION).entries()) {
        const failures = failing[offset]!;
        if (every || failures.size > 0) yield { ...place, batch: this.batches.read(first + offset), failures };
        await pace();
      }
    }
  }

  /** For each batch of a partition, the rows of each test. */
  private failingRows(index: number): Map<number, number[]>[] {
    const batches = Array.from({ length: BATCHES_PER_PARTITION }, () => new Map<number, number[]>());
    const partition = this.failures.partitions[index];
    for (const words of partition ? this.failures.read(partition) : []) {
      for (let at = 0; at < words.length; at += 3) {
        const tests = batches[words[at + 1]! % BATCHES_PER_PARTITION]!;
        if (!tests.has(words[at]!)) tests.set(words[at]!, []);
        tests.get(words[at]!)!.push(words[at + 2]!);
      }
    }
    for (const tests of batches) for (const rows of tests.values()) rows.sort((a, b) => a - b);
    return batches;
  }
}

/** A column's name or a JSON pointer, such that an object's path starts those of its fields. */
function pathOf(name: string): string {
  return `${looseName(name.startsWith('/') ? name.slice(1).replaceAll('/', '.') : name)}.`;
}
