import { looseName } from '../../data/column-names.js';
import { isMasked } from '../../rules/masking.js';
import type { TablePlan } from '../plan.js';
import { type CapturedBatch, captureBatch } from '../spill/batch-log.js';
import type { Check } from './check.js';

/** Hands on a copy of every column that is not masked. It judges nothing. */
export function captureCheck({ scope, table }: TablePlan): Check<CapturedBatch> {
  const declared = scope.columns.map(({ name }) => name);
  const known = new Set(declared.map(looseName));

  return {
    columns: [],
    resultColumns: [],
    inspect(records) {
      const others = scope.open ? records.batch.columnNames().filter((name) => !known.has(looseName(name))) : [];
      const names = [...declared, ...others].filter((name) => !isMasked(table, name));
      return captureBatch(records, names);
    },
  };
}
