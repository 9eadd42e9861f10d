import { looseName } from '../../data/column-names.js';
import { isMasked } from '../../rules/masking.js';
import { batchCapturer, type CapturedBatch } from '../spill/batch-log.js';
import type { BatchPlace, Check, TablePlan } from './check.js';

export type BatchKeeper = (batch: CapturedBatch, place: BatchPlace) => void;

/** Hands on a copy of every column that is not masked. It judges nothing. */
export function captureCheck({ scope, table }: TablePlan, keep?: BatchKeeper): Check<CapturedBatch> {
  const declared = scope.columns.map(({ name }) => name);
  const known = new Set(declared.map(looseName));
  const capture = batchCapturer();
  return {
    columns: [],
    resultColumns: [],
    inspect(records) {
      const others = scope.open ? records.batch.columnNames().filter((name) => !known.has(looseName(name))) : [];
      const names = [...declared, ...others].filter((name) => !isMasked(table, name));
      return capture(records, names);
    },
    tally: () => ({ absorb: (batch, place) => keep?.(batch, place), finish: async () => {} }),
  };
}
