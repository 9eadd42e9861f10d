import { UNUSUAL } from '../../../data/batch.js';
import { NULL_TEXT } from '../../kernels/kernel.js';
import { NO_GROUP } from './grouper.js';

// Each loop takes what it can of a batch, and gives the rows that it leaves to the exact evaluator, in order.

/** A batch of doubles below this can't overflow. */
const LARGEST_SUMMED = 2 ** 1000;

export function countRows(groups: Int32Array, length: number, counts: Int32Array): void {
  for (let row = 0; row < length; row++) if (groups[row] !== NO_GROUP) counts[groups[row]!]!++;
}

export function countNumbers(values: Float64Array, groups: Int32Array, length: number, counts: Int32Array): number[] {
  const left: number[] = [];
  for (let row = 0; row < length; row++) {
    if (groups[row] === NO_GROUP) continue;
    if (values[row]! < UNUSUAL) counts[groups[row]!]!++;
    else if (values[row] === UNUSUAL) left.push(row);
  }
  return left;
}

export function countTexts(starts: Int32Array, groups: Int32Array, length: number, counts: Int32Array): number[] {
  const left: number[] = [];
  for (let row = 0; row < length; row++) {
    if (groups[row] === NO_GROUP) continue;
    if (starts[row]! >= 0) counts[groups[row]!]!++;
    else if (starts[row] !== NULL_TEXT) left.push(row);
  }
  return left;
}

/** What rounding took from `sum = a + b`, exactly (Knuth's two-sum). */
function roundingError(a: number, b: number, sum: number): number {
  const part = sum - a;
  return a - (sum - part) + (b - part);
}

/**
 * Keeps each group's total as two doubles that add up to it exactly. A value that would need a third is left to the
 * exact evaluator.
 */
export function sumNumbers(
  values: Float64Array,
  groups: Int32Array,
  length: number,
  counts: Int32Array,
  totals: Float64Array,
): number[] {
  const left: number[] = [];
  for (let row = 0; row < length; row++) {
    const group = groups[row]!;
    const value = values[row]!;
    if (group === NO_GROUP || Number.isNaN(value)) continue;
    const high = totals[2 * group]! + value;
    const error = roundingError(totals[2 * group]!, value, high);
    const low = totals[2 * group + 1]! + error;
    if (Math.abs(value) < LARGEST_SUMMED && roundingError(totals[2 * group + 1]!, error, low) === 0) {
      totals[2 * group] = high;
      totals[2 * group + 1] = low;
      counts[group]!++;
    } else left.push(row);
  }
  return left;
}

/** Leaves only the rows that could be a group's largest, or with a `direction` of -1 its smallest. */
export function extremeRows(
  values: Float64Array,
  groups: Int32Array,
  length: number,
  groupCount: number,
  direction: number,
): number[] {
  const left: number[] = [];
  const best = new Float64Array(groupCount).fill(Number.NEGATIVE_INFINITY);
  const bestRows = new Int32Array(groupCount).fill(-1);
  for (let row = 0; row < length; row++) {
    const group = groups[row]!;
    if (group === NO_GROUP) continue;
    if (values[row] === UNUSUAL) left.push(row);
    else if (values[row]! * direction > best[group]!) {
      best[group] = values[row]! * direction;
      bestRows[group] = row;
    }
  }
  for (const row of bestRows) if (row >= 0) left.push(row);
  return left.sort((a, b) => a - b);
}
