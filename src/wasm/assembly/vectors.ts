// Vectors of doubles, in which NULL is NaN and a value that is left to the exact evaluator is infinity.

const UNUSUAL: f64 = Infinity;
const NULL: u8 = 2;
const UNSURE: u8 = 3;

/** Four lanes, from two vectors, as four bytes of 0 or 1. */
@inline
function bytesOf(low: v128, high: v128): u32 {
  return ((i64x2.bitmask(low) | (i64x2.bitmask(high) << 2)) * 0x00204081) & 0x01010101;
}

/** Whether a result that is out of bounds, or not a number, stands for NULL. */
@inline
function givesNull(a: f64, b: f64): bool {
  return a !== UNUSUAL && b !== UNUSUAL && (isNaN(a) || isNaN(b));
}

export function fillNumbers(value: f64, length: u32, out: u32): void {
  for (let at: u32 = 0; at < length << 3; at += 16) v128.store(out + at, f64x2.splat(value));
}

/**
 * One of the factors is 1, so a product that loses digits still lies on the right side of the other value.
 * With `isConstant`, only the first four of `right` are read.
 */
export function compareNumbers(
  left: u32,
  leftFactor: f64,
  right: u32,
  rightFactor: f64,
  isConstant: bool,
  ifLess: u32,
  ifEqual: u32,
  ifGreater: u32,
  length: u32,
  out: u32,
): void {
  const zero = f64x2.splat(0);
  const leftFactors = f64x2.splat(leftFactor);
  const rightFactors = f64x2.splat(rightFactor);
  for (const last = out + length; out < last; out += 4, left += 32, right += isConstant ? 0 : 32) {
    const low = f64x2.sub(f64x2.mul(v128.load(left), leftFactors), f64x2.mul(v128.load(right), rightFactors));
    const high = f64x2.sub(f64x2.mul(v128.load(left, 16), leftFactors), f64x2.mul(v128.load(right, 16), rightFactors));
    const less = bytesOf(f64x2.lt(low, zero), f64x2.lt(high, zero)) * (ifLess ^ ifEqual);
    const greater = bytesOf(f64x2.gt(low, zero), f64x2.gt(high, zero)) * (ifGreater ^ ifEqual);
    store<u32>(out, (ifEqual * 0x01010101) ^ less ^ greater);
    // Only a finite difference times zero is zero.
    if (i64x2.bitmask(f64x2.eq(f64x2.mul(low, zero), f64x2.mul(high, zero))) === 3) continue;
    for (let row: u32 = 0; row < 4; row++) {
      const a = load<f64>(left + (row << 3));
      const b = load<f64>(right + (row << 3));
      if (!isFinite(a * leftFactor - b * rightFactor)) store<u8>(out + row, givesNull(a, b) ? NULL : UNSURE);
    }
  }
}

/** TRUE for NULL, and UNSURE for an unusual value. */
export function findNullNumbers(values: u32, length: u32, out: u32): void {
  const unusual = f64x2.splat(UNUSUAL);
  for (const last = out + length; out < last; out += 4, values += 32) {
    const low = v128.load(values);
    const high = v128.load(values, 16);
    const nulls = bytesOf(f64x2.ne(low, low), f64x2.ne(high, high));
    store<u32>(out, nulls | (bytesOf(f64x2.eq(low, unusual), f64x2.eq(high, unusual)) * UNSURE));
  }
}

/** A negative `rightFactor` subtracts. */
export function addNumbers(left: u32, leftFactor: f64, right: u32, rightFactor: f64, length: u32, out: u32): void {
  for (let at: u32 = 0; at < length << 3; at += 8) {
    const a = load<f64>(left + at) * leftFactor;
    const b = load<f64>(right + at) * rightFactor;
    if (abs(a) + abs(b) <= f64.MAX_SAFE_INTEGER) store<f64>(out + at, a + b);
    else store<f64>(out + at, givesNull(load<f64>(left + at), load<f64>(right + at)) ? NaN : UNUSUAL);
  }
}

export function multiplyNumbers(left: u32, right: u32, length: u32, out: u32): void {
  for (let at: u32 = 0; at < length << 3; at += 8) {
    const a = load<f64>(left + at);
    const b = load<f64>(right + at);
    if (abs(a * b) <= f64.MAX_SAFE_INTEGER) store<f64>(out + at, a * b);
    else store<f64>(out + at, givesNull(a, b) ? NaN : UNUSUAL);
  }
}

/** Makes unusual the values that are not between `floor` and `bound`, and counts them. */
export function markOutside(values: u32, length: u32, floor: f64, bound: f64): u32 {
  let marked: u32 = 0;
  for (const last = values + (length << 3); values < last; values += 16) {
    const pair = v128.load(values);
    if (!v128.any_true(v128.or(f64x2.le(pair, f64x2.splat(floor)), f64x2.ge(pair, f64x2.splat(bound))))) continue;
    for (let at = values; at < min(values + 16, last); at += 8) {
      const value = load<f64>(at);
      if (!(value <= floor || value >= bound) || value === UNUSUAL) continue;
      store<f64>(at, UNUSUAL);
      marked++;
    }
  }
  return marked;
}
