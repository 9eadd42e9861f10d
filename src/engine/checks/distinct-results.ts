import { INTEGER } from '../../data/data-type.js';
import type { RowShape } from '../../rules/shape.js';
import { reusableBytes } from '../kernels/kernel.js';
import { KeyEncoder } from '../keys/key-encoder.js';
import { countEntries } from '../keys/key-entry.js';
import { KeyIndex } from '../keys/key-index.js';
import { KeyLog } from '../keys/key-log.js';
import type { Records } from '../records/records.js';
import type { Scratch } from '../spill/scratch.js';
import { snapshotter } from '../spill/snapshot.js';
import { SnapshotLog } from '../spill/snapshot-log.js';
import type { LateReporter, Reporter, ResultColumn, TablePlan, Tally } from './check.js';
import { reportKeys } from './key-results.js';
import { resultColumn } from './record-results.js';
import type { RowExpression } from './row-expression.js';

export interface KeyedPartial {
  readonly entries: Int32Array;
  readonly snapshot: Uint8Array | undefined;
}

/** Result rows that are the distinct failing values, each with its number of records. */
export class DistinctResults {
  readonly columns: readonly ResultColumn[];
  private readonly encoder: KeyEncoder;
  private readonly snapshot: ReturnType<typeof snapshotter>;
  private readonly flags = reusableBytes();

  constructor(
    names: NonNullable<RowShape['distinct']>,
    private readonly subject: RowExpression,
    private readonly plan: TablePlan,
  ) {
    this.columns = [resultColumn({ name: names.value, expression: subject }), { name: names.count, type: INTEGER }];
    this.encoder = new KeyEncoder([subject], false);
    this.snapshot = snapshotter(subject.columns);
  }

  collect(records: Records, failing: readonly number[], report: Reporter): KeyedPartial | undefined {
    if (failing.length === 0) return undefined;
    const rows = this.flags(records.length).fill(0);
    for (const row of failing) rows[row] = 1;
    const { entries, faults } = this.encoder.encode(records, rows);
    for (const _ of faults) report.result([null, '1']);
    return { entries, snapshot: report.wantsResultRows ? this.snapshot(records, rows) : undefined };
  }

  tally(scratch: Scratch, report: LateReporter): Tally<KeyedPartial | undefined> {
    if (this.plan.eager && !report.wantsResultRows) return promptCount(new KeyIndex(scratch), report);
    const keys = new KeyLog(scratch);
    const snapshots = new SnapshotLog(this.subject.columns, this.plan, scratch);
    return {
      absorb(partial, { index }) {
        if (partial) keys.append(partial.entries, index);
        if (report.wantsResultRows) snapshots.append(partial?.snapshot);
      },
      finish: async () => {
        await reportKeys({ parts: [this.subject], keys, snapshots, scratch }, 1, report);
        snapshots.release();
      },
    };
  }
}

function promptCount(seen: KeyIndex, report: LateReporter): Tally<KeyedPartial | undefined> {
  return {
    prompt: true,
    absorb(partial, { index }) {
      if (partial) report.results(countEntries(partial.entries) - seen.add(partial.entries, index).length);
    },
    finish: async () => seen.release(),
  };
}
