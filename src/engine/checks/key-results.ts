import { KeyGroups } from '../keys/key-groups.js';
import type { KeyLog } from '../keys/key-log.js';
import type { Scratch } from '../spill/scratch.js';
import type { SnapshotLog } from '../spill/snapshot-log.js';
import type { LateReporter } from './check.js';
import type { RowExpression } from './row-expression.js';

const ROWS_BETWEEN_PAUSES = 4096;

export interface KeyedState {
  readonly parts: readonly RowExpression[];
  readonly keys: KeyLog;
  readonly snapshots: SnapshotLog;
  readonly scratch: Scratch;
}

/** Reports one result row, the key and then its number of records, for each key with at least `leastRecords`. */
export async function reportKeys(
  { parts, keys, snapshots, scratch }: KeyedState,
  leastRecords: 1 | 2,
  report: LateReporter,
  onRepeated?: (batch: number, row: number) => void,
): Promise<void> {
  const groups = new KeyGroups(scratch);
  for (const { table } of keys.slices(onRepeated)) {
    if (table.size === 0) continue;
    if (report.wantsResultRows) groups.addFrom(table, leastRecords);
    else report.results(leastRecords === 1 ? table.size : table.repeated);
    await report.room();
  }
  keys.release();
  let reported = 0;
  for (const { batch, row, records: count } of groups.inOrder()) {
    const records = snapshots.records(batch);
    report.result([...parts.map((part) => part.text(records, row)), String(count)]);
    if (++reported % ROWS_BETWEEN_PAUSES === 0) await report.room();
  }
}
