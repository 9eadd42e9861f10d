import { INTEGER } from '../../data/data-type.js';
import type { DuplicateShape } from '../../rules/shape.js';
import type { Test } from '../../rules/suite.js';
import { Witness } from '../evidence/evidence-template.js';
import { Subject } from '../evidence/subject.js';
import { KeyEncoder } from '../keys/key-encoder.js';
import { KeyIndex, type Repeat, type RepeatFinder } from '../keys/key-index.js';
import { KeyLog } from '../keys/key-log.js';
import { RecordMarks } from '../records/record-marks.js';
import type { Scratch } from '../spill/scratch.js';
import { snapshotter } from '../spill/snapshot.js';
import { SnapshotLog } from '../spill/snapshot-log.js';
import type { Check, LateReporter, Recalled, TablePlan, Tally } from './check.js';
import type { KeyedPartial } from './distinct-results.js';
import { reportKeys } from './key-results.js';
import { resultColumn } from './record-results.js';
import { RowSelector } from './row-selector.js';

export function duplicateCheck(shape: DuplicateShape, test: Test, plan: TablePlan): Check<KeyedPartial> {
  const parts = shape.keys.map(({ expr }) => new Subject(expr, plan));
  const inputs = [...new Set(parts.flatMap((part) => part.columns))];
  const selector = new RowSelector([test.where, shape.filter], inputs, plan);
  const encoder = new KeyEncoder(parts, shape.nulls === 'ignored');
  const witness = new Witness(test, inputs, plan);
  const snapshot = snapshotter(witness.columns);
  return {
    columns: selector.columns,
    resultColumns: [
      ...shape.keys.map(({ name }, place) => resultColumn({ name, expression: parts[place]! })),
      { name: shape.count.name, type: INTEGER, hidden: !shape.count.stored },
    ],
    inspect(records, report) {
      const selection = selector.select(records);
      const { entries, faults } = encoder.encode(records, selection.rows);
      report.evaluated(selection.count + selection.faults.length);
      for (const { row, reason } of [...selection.faults, ...faults].sort((a, b) => a.row - b.row)) {
        report.fail(row, () => witness.fault(records, row, reason));
        report.result([...parts.map((part) => part.text(records, row)), '1']);
      }
      return { entries, snapshot: snapshot(records, selection.rows) };
    },
    tally: (scratch, report) => new DuplicateTally(parts, witness, plan, scratch, report),
  };
}

class DuplicateTally implements Tally<KeyedPartial> {
  readonly prompt: boolean;
  private readonly eager: boolean;
  private readonly repeated = new RecordMarks();
  private readonly snapshots: SnapshotLog;
  private readonly index: RepeatFinder | undefined;
  /** The index alone can count repeated keys, but not list them. */
  private readonly keys: KeyLog | undefined;
  /** In its place within a horizon, where equal keys need not be repeats: the records of each key, by its first. */
  private readonly counts: Map<string, { readonly first: Repeat; records: number }> | undefined;

  constructor(
    private readonly parts: readonly Subject[],
    private readonly witness: Witness,
    plan: TablePlan,
    private readonly scratch: Scratch,
    private readonly report: LateReporter,
  ) {
    this.snapshots = new SnapshotLog(witness.columns, plan, scratch);
    this.eager = plan.eager;
    this.prompt = plan.eager && !report.wantsResultRows;
    this.index = report.recentKeys ?? (plan.eager || report.holdBack ? new KeyIndex(scratch) : undefined);
    this.counts = report.recentKeys && !this.prompt ? new Map() : undefined;
    this.keys = this.prompt || this.counts ? undefined : new KeyLog(scratch);
  }

  absorb({ entries, snapshot }: KeyedPartial, place: { index: number; length: number }): void {
    this.repeated.addBatch(place);
    this.snapshots.append(snapshot);
    this.keys?.append(entries, place.index);
    const repeats = this.index?.add(entries, place.index) ?? [];
    for (const { row } of repeats) this.report.holdBack?.(row, this.recall(place.index, row).evidence);
    if (!this.eager) return;
    const firsts = repeats.filter(({ firstBatch, firstRow }) => this.repeated.mark(firstBatch, firstRow));
    if (this.prompt) this.report.results(firsts.length);
    firsts.sort((a, b) => a.firstBatch - b.firstBatch || a.firstRow - b.firstRow);
    for (const { firstBatch, firstRow } of firsts) this.fail(firstBatch, firstRow);
    for (const repeat of repeats) {
      // The repeat of a key from an earlier window is its own first.
      const isOwnFirst = repeat.firstBatch === place.index && repeat.firstRow === repeat.row;
      if (!isOwnFirst) this.fail(place.index, repeat.row);
      const name = this.counts && `${repeat.firstBatch}:${repeat.firstRow}`;
      if (name) this.counts?.set(name, { first: repeat, records: (this.counts.get(name)?.records ?? 1) + 1 });
    }
  }

  async finish(): Promise<void> {
    const { parts, keys, snapshots, scratch, repeated, report, eager } = this;
    this.index?.release?.();
    const onRepeated = eager ? undefined : (batch: number, row: number): void => void repeated.mark(batch, row);
    if (keys) await reportKeys({ parts, keys, snapshots, scratch }, 2, report, onRepeated);
    for (const { first, records } of this.counts?.values() ?? []) {
      report.result([
        ...parts.map((part) => part.text(snapshots.records(first.firstBatch), first.firstRow)),
        `${records}`,
      ]);
    }
    for (let batch = 0; !eager && batch < repeated.batches; batch++) {
      const rows = repeated.rows(batch);
      for (const row of rows) this.fail(batch, row);
      if (rows.length > 0) await report.room();
    }
    snapshots.release();
  }

  private fail(batch: number, row: number): void {
    this.report.failRecord(batch, row, () => this.recall(batch, row));
  }

  private recall(batch: number, row: number): Recalled {
    const records = this.snapshots.records(batch);
    const key = this.parts.map((part) => part.phrase(records, row)).join(' with ');
    const evidence = this.witness.evidence(records, row, `${key} is on more than one record.`);
    return { evidence, line: records.batch.line?.(row) ?? null };
  }
}
