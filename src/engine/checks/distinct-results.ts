import { INTEGER } from '../../data/data-type.js';
import type { TextRow } from '../../data/value.js';
import type { Chunk } from '../../formats/bytes/scratch-file.js';
import type { RowShape } from '../../rules/shape.js';
import { copyOut, wordsOf } from '../../wasm/arena.js';
import { KeyEncoder } from '../keys/key-encoder.js';
import { countEntries } from '../keys/key-entry.js';
import { groupsIn, KeyGroups } from '../keys/key-groups.js';
import { KeyIndex } from '../keys/key-index.js';
import { KeyLog } from '../keys/key-log.js';
import type { ResultColumn, TablePlan } from '../plan.js';
import type { Records } from '../records/records.js';
import type { Scratch } from '../spill/scratch.js';
import { takeSnapshot } from '../spill/snapshot.js';
import { SnapshotLog } from '../spill/snapshot-log.js';
import type { News, Reporter, Tally } from './check.js';
import { resultColumn } from './record-results.js';
import type { RowExpression } from './row-expression.js';

/** The values that failed in one batch. The snapshot is there if their text is wanted. */
export interface FailingValues {
  readonly entries: Int32Array;
  readonly snapshot: Chunk | undefined;
}

/** Result rows that are the distinct failing values, each with its number of records. */
export class DistinctResults {
  readonly columns: readonly ResultColumn[];
  private readonly encoder: KeyEncoder;

  constructor(
    names: NonNullable<RowShape['distinct']>,
    private readonly subject: RowExpression,
    private readonly plan: TablePlan,
  ) {
    this.columns = [resultColumn({ name: names.value, expression: subject }), { name: names.count, type: INTEGER }];
    this.encoder = new KeyEncoder([subject], false);
  }

  collect(records: Records, failing: readonly ArrayLike<number>[], report: Reporter): FailingValues {
    const rows = records.temporary.filledBytes(records.length, 0);
    for (const list of failing) mark(rows, list);
    const { entries, faults } = this.encoder.encode(records, rows);
    for (const _ of faults) report.result([null, '1']);
    const snapshot = report.wantsResultRows
      ? report.keep(takeSnapshot(this.subject.columns, records, rows))
      : undefined;
    return { entries: wordsOf(copyOut(entries)), snapshot };
  }

  tally(scratch: Scratch, wantsResultRows: boolean): Tally<FailingValues | undefined> {
    if (this.plan.eager && !wantsResultRows) return runningCount(new KeyIndex(scratch));
    const { subject, plan } = this;
    const keys = new KeyLog(scratch);
    const snapshots = new SnapshotLog(subject.columns, plan, scratch);
    return {
      add(partial, { index }): undefined {
        if (partial) keys.append(partial.entries, index);
        if (partial?.snapshot) snapshots.chunks[index] = partial.snapshot;
      },
      *finish() {
        const groups = new KeyGroups(scratch);
        for (const { table } of keys.slices()) {
          if (wantsResultRows) groups.add(groupsIn(table, 1));
          yield { resultCount: wantsResultRows ? 0 : table.size };
        }
        keys.release();
        yield* keyResults(groups, [subject], snapshots);
      },
    };
  }
}

/** Counts each value when it is first met, so that a stream's counters are up to date. */
function runningCount(seen: KeyIndex): Tally<FailingValues | undefined> {
  return {
    add: (partial, { index }) =>
      partial && { resultCount: countEntries(partial.entries) - seen.add(partial.entries, index).length },
    finish() {
      seen.release();
      return [];
    },
  };
}

const ROWS_PER_PIECE = 4096;

/** One result row for each key, in the order of their first records: the key, and then its number of records. */
export function* keyResults(
  groups: KeyGroups,
  parts: readonly RowExpression[],
  snapshots: SnapshotLog,
): Generator<News> {
  const rows: TextRow[] = [];
  for (const { batch, row, records: count } of groups.inOrder()) {
    const records = snapshots.records(batch);
    rows.push([...parts.map((part) => part.text(records, row)), String(count)]);
    if (rows.length === ROWS_PER_PIECE) yield { resultRows: rows.splice(0) };
  }
  snapshots.release();
  yield { resultRows: rows };
}

/** Apart from its caller, so that V8 optimises only the loop. */
function mark(rows: Uint8Array, list: ArrayLike<number>): void {
  for (let place = 0; place < list.length; place++) rows[list[place]!] = 1;
}
