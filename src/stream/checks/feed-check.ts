import { looseName } from '../../data/column-names.js';
import type { TextRow } from '../../data/value.js';
import type { Check, TablePlan } from '../check.js';

export interface FedRows {
  readonly names: readonly string[];
  readonly rows: readonly TextRow[];
}

export interface RowConsumer {
  take(rows: FedRows): void;
  room(): Promise<void> | undefined;
}

/** Hands on the records as they were read, so that SQL sees the same data as every other test. */
export function feedCheck({ scope }: TablePlan, consumer?: RowConsumer): Check<FedRows> {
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
      const cell = (name: string, row: number): string | null => {
        const column = records.column(name);
        return column.layout.type.kind === 'untyped' ? column.textToParse(row) : records.standardText(name, row, null);
      };
      const rows: TextRow[] = [];
      for (let row = 0; row < records.length; row++) {
        if (!malformed.has(row)) rows.push(names.map((name) => cell(name, row)));
      }
      return { names, rows };
    },
    tally: () => ({ absorb: (rows) => consumer?.take(rows), room: () => consumer?.room(), finish: async () => {} }),
  };
}
