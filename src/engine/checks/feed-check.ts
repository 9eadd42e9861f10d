import { looseName } from '../../data/column-names.js';
import { decimalMark } from '../../data/parse/numeral.js';
import type { TextRow } from '../../data/value.js';
import type { TablePlan } from '../plan.js';
import { parseOptionsOf } from '../records/table-layout.js';
import type { Check } from './check.js';

export interface FedRows {
  readonly names: readonly string[];
  readonly rows: readonly TextRow[];
  /** Where text has a decimal comma: for each row, which of its cells were numbers in the input. */
  readonly numbers: readonly (readonly boolean[])[];
}

/** Hands on the records as they were read, so that SQL sees the same data as every other test. */
export function feedCheck(plan: TablePlan): Check<FedRows> {
  const { scope } = plan;
  const marksNumbers = decimalMark(parseOptionsOf(plan)) === ',';
  const declared = scope.columns.map(({ name }) => name);
  const known = new Set(declared.map(looseName));
  return {
    columns: [],
    readsEveryColumn: true,
    resultColumns: [],
    inspect(records) {
      const others = scope.open ? records.batch.columnNames().filter((name) => !known.has(looseName(name))) : [];
      const names = [...declared, ...others];
      const malformed = new Set(records.batch.malformed.map(({ row }) => row));
      const rows: TextRow[] = [];
      const numbers: boolean[][] = [];
      for (let row = 0; row < records.length; row++) {
        if (malformed.has(row)) continue;
        rows.push(names.map((name) => records.standardText(name, row, null)));
        if (marksNumbers) numbers.push(names.map((name) => records.column(name).isNumber(row)));
      }
      return { names, rows, numbers };
    },
  };
}
