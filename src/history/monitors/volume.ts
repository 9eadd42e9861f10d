import type { TableProfile } from '../../data/profile.js';
import type { Alarm } from '../../rules/shape.js';
import { type Comparison, countText, departure } from './departure.js';

/** A table has one volume, so it can afford a false alarm in some 300 runs. */
const DEVIATIONS = 2.95;
const LEAST_CHANGE = 0.1;

export function volumeAlarms(comparison: Comparison): Alarm[] {
  const { name, records } = comparison.now.subject;
  const found = departure<TableProfile>(comparison, {
    read: (table) => ({ figure: table.records, value: Math.log1p(table.records), noise: 0 }),
    figureOf: Math.expm1,
    format: countText,
    deviations: DEVIATIONS,
    // In a small table, a record or two is no news.
    least: Math.max(LEAST_CHANGE, 2 / Math.sqrt(comparison.past.at(-1)!.subject.records + 1)),
  });
  if (found === undefined) return [];
  const explanation = `The number of records in ${name} is ${found.shown}; ${found.usual}.`;
  return [{ measure: 'records', column: null, value: String(records), explanation }];
}
