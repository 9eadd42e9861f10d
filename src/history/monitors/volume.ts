import type { TableProfile } from '../../data/profile.js';
import type { Alarm } from '../../rules/shape.js';
import { type Comparison, countText, type Departure, departure } from './departure.js';

/** A large change may be a false alarm in some 300 runs, so that a noisy table still shows it, and a small one in 3,000. */
const [LARGE_DEVIATIONS, SMALL_DEVIATIONS] = [2.95, 3.6];
const [LEAST_CHANGE, LARGE_CHANGE] = [0.1, 0.35];

export function volumeAlarms(comparison: Comparison): Alarm[] {
  const { name, records } = comparison.now.subject;
  // In a small table, a record or two is no news.
  const few = 2 / Math.sqrt(comparison.past.at(-1)!.subject.records + 1);
  const beyond = (deviations: number): Departure | undefined =>
    departure<TableProfile>(comparison, {
      read: (table) => ({ figure: table.records, value: Math.log1p(table.records), noise: 0 }),
      figureOf: Math.expm1,
      format: countText,
      deviations,
      least: Math.max(LEAST_CHANGE, few),
    });
  const found = beyond(LARGE_DEVIATIONS);
  if (found === undefined || (Math.abs(found.distance) < LARGE_CHANGE && !beyond(SMALL_DEVIATIONS))) return [];
  const explanation = `The number of records in ${name} is ${found.shown}; ${found.usual}.`;
  return [{ measure: 'records', column: null, value: String(records), explanation }];
}
