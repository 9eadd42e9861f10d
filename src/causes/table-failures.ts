import { looseName } from '../data/column-names.js';
import type { BatchPlace } from '../engine/checks/check.js';
import type { Room } from '../engine/pull.js';
import { TableLayout } from '../engine/records/table-layout.js';
import { BatchLog, type CapturedBatch } from '../engine/spill/batch-log.js';
import { PartitionedLog } from '../engine/spill/partitioned-log.js';
import type { Scratch } from '../engine/spill/scratch.js';
import type { TableState } from '../engine/state/table-state.js';
import type { TestState } from '../engine/state/test-state.js';
import type { TablePart } from './cause.js';
import { type ExplanationWithSpread, type FailedBatch, type FailedTest, findCauses } from './find-causes.js';
import { TraitReader } from './traits.js';

const BATCHES_PER_PARTITION = 16;
const MOST_COLUMNS = 1000;
const FAILURES_SHARE = 0.125;

/** Keeps a table's records and which of them failed, in memory or on disk, until their causes can be sought. */
export class TableSurvey {
  private readonly batches: BatchLog;
  /** Entries of a test's number, a batch and a row. A duplicate's comes long after its batch. */
  private readonly failures: PartitionedLog;
  private readonly tests = new Map<TestState, number>();
  private readonly places: Omit<FailedBatch, 'batch' | 'failures'>[] = [];
  private readonly columns = new Set<string>();

  constructor(
    private readonly table: TableState,
    private readonly scratch: Scratch,
  ) {
    this.batches = new BatchLog(scratch);
    this.failures = new PartitionedLog(0, scratch);
    table.assign({
      job: () => ({ kind: 'capture' }),
      links: { keep: (batch, place) => this.keep(batch, place) },
      onError: (error) => {
        throw error;
      },
    });
  }

  fail(state: TestState, batch: number, row: number): void {
    if (!this.tests.has(state)) this.tests.set(state, this.tests.size);
    this.failures.add(Math.floor(batch / BATCHES_PER_PARTITION), [this.tests.get(state)!, batch, row]);
    // The engine rebalances after each batch, but not among the failures that it tells at the end.
    if (this.failures.heldBytes > this.scratch.allowance * FAILURES_SHARE) this.failures.spill();
  }

  async findings(room: Room): Promise<Map<TestState, ExplanationWithSpread>> {
    const states = [...this.tests.keys()];
    const layout = new TableLayout(this.table.plan);
    const names = [...this.columns].sort().slice(0, MOST_COLUMNS);
    const readers = names.map((name): [string, TraitReader] => {
      const { spelling, type } = layout.column(name);
      return [name, new TraitReader(spelling, ['date', 'timestamp', 'instant'].includes(type.kind))];
    });
    const found = await findCauses({
      parts: this.table.parts.map(({ header, records }): TablePart => ({ path: header.name, records })),
      columns: new Map(readers),
      tests: states.map((state) => this.describe(state, names)),
      batches: (every) => this.replay(every, room),
    });
    this.batches.release();
    this.failures.release();
    return new Map(states.map((state, place) => [state, found[place]!]));
  }

  private keep(batch: CapturedBatch, { length, firstRecord, firstLine }: BatchPlace): void {
    const { records, parts } = this.table;
    this.batches.append(batch);
    this.places.push({ part: parts.length - 1, firstIndex: records - length, firstRecord, firstLine });
    for (const name of batch.names) this.columns.add(name);
  }

  /** What a test reads is no news about its failures. A malformed record has no values at all. */
  private describe(state: TestState, names: readonly string[]): FailedTest {
    const { shape, rule } = state.test;
    const read = shape.kind === 'json-schema' ? [] : this.table.columnsReadBy(state);
    const blamed = state.samples.flatMap(({ ATTRIBUTE }) => ATTRIBUTE ?? []);
    const known = [...read, ...blamed, ...this.table.plan.table.primaryKey].map(pathOf);
    const isKnown = (path: string): boolean => known.some((other) => other.startsWith(path) || path.startsWith(other));
    return {
      failing: state.failed,
      groupSize: shape.kind === 'duplicate' ? 2 : 1,
      columns: state.builtIn && rule === 'well_formed' ? [] : names.filter((name) => !isKnown(pathOf(name))),
    };
  }

  private async *replay(every: boolean, room: Room): AsyncGenerator<FailedBatch> {
    for (let first = 0; first < this.batches.length; first += BATCHES_PER_PARTITION) {
      const failing = this.failingRows(first / BATCHES_PER_PARTITION);
      for (const [offset, place] of this.places.slice(first, first + BATCHES_PER_PARTITION).entries()) {
        const failures = failing[offset]!;
        if (every || failures.size > 0) yield { ...place, batch: this.batches.read(first + offset), failures };
        await room();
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
