import { UNUSUAL } from '../../data/batch.js';
import { FALSE, NULL, TRUE, UNSURE } from './kernel.js';

/** The outcome for less, equal and greater. */
export type Outcomes = readonly [number, number, number];

/** One of the factors is 1, so a product that loses digits still lies on the right side of the other value. */
export function compareNumbers(
  left: Float64Array,
  leftFactor: number,
  right: Float64Array,
  rightFactor: number,
  [less, equal, greater]: Outcomes,
  out: Uint8Array,
  length: number,
): void {
  for (let row = 0; row < length; row++) {
    // NULL and UNUSUAL leave no finite difference.
    const difference = left[row]! * leftFactor - right[row]! * rightFactor;
    if (Math.abs(difference) < UNUSUAL) out[row] = difference < 0 ? less : difference > 0 ? greater : equal;
    else out[row] = Number.isNaN(leftOver(left[row]!, right[row]!)) ? NULL : UNSURE;
  }
}

/** As `compareNumbers`, against one number on the same scale. Most rows have one outcome, so only others are written. */
export function compareWithConstant(
  values: Float64Array,
  constant: number,
  [less, equal, greater]: Outcomes,
  out: Uint8Array,
  length: number,
): void {
  const first = values[0]!;
  const usual = first < constant ? less : first > constant ? greater : equal;
  const below = usual === less && (first < constant || usual === equal);
  const above = usual === greater && (first > constant || usual === equal);
  // An open interval of numbers that all have the usual outcome.
  const low = below ? Number.NEGATIVE_INFINITY : constant;
  const high = above ? UNUSUAL : constant;
  out.fill(usual);
  for (let row = 0; row < length; row++) {
    const value = values[row]!;
    if (value > low && value < high) continue;
    if (value < UNUSUAL) out[row] = value < constant ? less : value > constant ? greater : equal;
    else out[row] = value === UNUSUAL ? UNSURE : NULL;
  }
}

export function markNullNumbers(values: Float64Array, out: Uint8Array, length: number): void {
  out.fill(FALSE);
  for (let row = 0; row < length; row++)
    if (!(values[row]! < UNUSUAL)) out[row] = values[row] === UNUSUAL ? UNSURE : TRUE;
}

/** What a result that is out of bounds or not a number stands for. */
function leftOver(a: number, b: number): number {
  return a !== UNUSUAL && b !== UNUSUAL && (Number.isNaN(a) || Number.isNaN(b)) ? Number.NaN : UNUSUAL;
}

/** A negative `rightFactor` subtracts. */
export function addNumbers(
  left: Float64Array,
  leftFactor: number,
  right: Float64Array,
  rightFactor: number,
  out: Float64Array,
  length: number,
): void {
  for (let row = 0; row < length; row++) {
    const a = left[row]! * leftFactor;
    const b = right[row]! * rightFactor;
    out[row] = Math.abs(a) + Math.abs(b) <= Number.MAX_SAFE_INTEGER ? a + b : leftOver(left[row]!, right[row]!);
  }
}

export function multiplyNumbers(left: Float64Array, right: Float64Array, out: Float64Array, length: number): void {
  for (let row = 0; row < length; row++) {
    const product = left[row]! * right[row]!;
    out[row] = Math.abs(product) <= Number.MAX_SAFE_INTEGER ? product : leftOver(left[row]!, right[row]!);
  }
}

export function combineNumbers(
  left: Float64Array,
  right: Float64Array,
  combine: (a: number, b: number) => number,
  out: Float64Array,
  length: number,
): void {
  for (let row = 0; row < length; row++) {
    const a = left[row]!;
    const b = right[row]!;
    const result = combine(a, b);
    out[row] = Math.abs(result) <= Number.MAX_SAFE_INTEGER && a < UNUSUAL && b < UNUSUAL ? result : leftOver(a, b);
  }
}

/** Fills the NULLs of `out` from `values`. */
export function fillNulls(values: Float64Array, factor: number, out: Float64Array, length: number): void {
  for (let row = 0; row < length; row++) {
    if (!Number.isNaN(out[row])) continue;
    const value = values[row]! * factor;
    out[row] = Math.abs(value) > Number.MAX_SAFE_INTEGER ? UNUSUAL : value;
  }
}
