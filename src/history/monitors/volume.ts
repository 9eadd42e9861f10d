import type { TableProfile } from '../../data/profile.js';
import type { Alarm } from '../../rules/shape.js';
import { type Comparison, countText, type Departure, departure } from './departure.js';

/** A large change may be a false alarm in some 300 runs, so that a noisy table still shows it, and a small one in 3,000. */
const [LARGE_DEVIATIONS, SMALL_DEVIATIONS] = [2.95, 3.6];
const [LEAST_CHANGE, LARGE_CHANGE] = [0.1, 0.35];
const STRAY_SHARE = 0.02;

export function volumeAlarms(comparison: Comparison): Alarm[] {
  const { past, now } = comparison;
  const { name, records } = now.subject;
  // A few stray records on a quiet day must not count for more than thousands on a busy one.
  const offset = 1 + past.map(({ subject }) => subject.records).sort((a, b) => a - b)[past.length >> 1]! * STRAY_SHARE;
  const alike = past.findLast(({ weekday }) => weekday === now.weekday) ?? past.at(-1)!;
  // Chance alone moves a count by about its square root.
  const few = 3 / Math.sqrt(alike.subject.records + offset);
  const beyond = (deviations: number): Departure | undefined =>
    departure<TableProfile>(comparison, {
      read: (table) => ({ figure: table.records, value: Math.log(table.records + offset), noise: 0 }),
      figureOf: (value) => Math.max(0, Math.exp(value) - offset),
      format: countText,
      deviations,
      least: Math.max(LEAST_CHANGE, few),
    });
  const found = beyond(LARGE_DEVIATIONS);
  if (found === undefined || (Math.abs(found.distance) < LARGE_CHANGE && !beyond(SMALL_DEVIATIONS))) return [];
  const explanation = `The number of records in ${name} is ${found.shown}; ${found.usual}.`;
  return [{ measure: 'records', column: null, value: String(records), explanation }];
}
