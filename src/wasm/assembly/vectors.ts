// Vectors of doubles, in which NULL is NaN and a value that is left to the exact evaluator is infinity.

export const UNUSUAL: f64 = Infinity;
export const NULL: u8 = 2;
export const UNSURE: u8 = 3;

/** Four lanes, from two vectors, as four bytes of 0 or 1. */
@inline
export function bytesOf(low: v128, high: v128): u32 {
  return ((i64x2.bitmask(low) | (i64x2.bitmask(high) << 2)) * 0x00204081) & 0x01010101;
}

/** Whether a result that is out of bounds, or not a number, stands for NULL. */
@inline
export function givesNull(a: f64, b: f64): bool {
  return a !== UNUSUAL && b !== UNUSUAL && (isNaN(a) || isNaN(b));
}

/** All ones in each lane that is neither NULL nor unusual. */
@inline
export function areFinite(values: v128): v128 {
  return f64x2.eq(f64x2.sub(values, values), f64x2.splat(0));
}

/** For each pair that has no result: NaN if `givesNull`, and otherwise infinity. */
@inline
export function missingResults(a: v128, b: v128): v128 {
  const unusual = f64x2.splat(UNUSUAL);
  const isNull = v128.andnot(v128.or(f64x2.ne(a, a), f64x2.ne(b, b)), v128.or(f64x2.eq(a, unusual), f64x2.eq(b, unusual)));
  return v128.bitselect(f64x2.splat(NaN), unusual, isNull);
}

/** Applies a function to each value that is neither NULL nor unusual. */
export function mapNumbers(values: u32, operand: f64, length: u32, out: u32, change: (value: f64, operand: f64) => f64): void {
  for (let at: u32 = 0; at < length << 3; at += 8) {
    const value = load<f64>(values + at);
    store<f64>(out + at, isFinite(value) ? change(value, operand) : value);
  }
}

/** Applies a function to each pair of which neither is NULL or unusual. */
export function combineNumbers(left: u32, right: u32, length: u32, out: u32, combine: (a: f64, b: f64) => f64): void {
  for (let at: u32 = 0; at < length << 3; at += 8) {
    const a = load<f64>(left + at);
    const b = load<f64>(right + at);
    store<f64>(out + at, isFinite(a) && isFinite(b) ? combine(a, b) : givesNull(a, b) ? NaN : UNUSUAL);
  }
}

/** The floor of a quotient, which division alone may round up to the next whole number. */
@inline
export function floorOver(value: f64, unit: f64): f64 {
  const quotient = floor(value / unit);
  return quotient * unit > value ? quotient - 1 : quotient;
}

/** The same, for two values. */
@inline
export function floorsOver(values: v128, units: v128): v128 {
  const quotients = f64x2.floor(f64x2.div(values, units));
  return f64x2.sub(quotients, v128.and(f64x2.gt(f64x2.mul(quotients, units), values), f64x2.splat(1)));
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
    const open = (0x01010101 ^ bytesOf(areFinite(low), areFinite(high))) * 0xff;
    const lowResults = missingResults(v128.load(left), v128.load(right));
    const highResults = missingResults(v128.load(left, 16), v128.load(right, 16));
    const truths = NULL * 0x01010101 + bytesOf(f64x2.eq(lowResults, lowResults), f64x2.eq(highResults, highResults));
    store<u32>(out, (load<u32>(out) & ~open) | (truths & open));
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

export function countUnusual(values: u32, length: u32): u32 {
  const unusual = f64x2.splat(UNUSUAL);
  let counts = i64x2.splat(0);
  let at: u32 = 0;
  for (; at + 8 < length << 3; at += 16) counts = i64x2.sub(counts, f64x2.eq(v128.load(values + at), unusual));
  const last = length & 1 ? u32(load<f64>(values + at) === UNUSUAL) : 0;
  return u32(i64x2.extract_lane(counts, 0) + i64x2.extract_lane(counts, 1)) + last;
}

/** Replaces the unusual values with those of `others`, and counts those that still are. */
export function fillUnusual(values: u32, others: u32, length: u32): u32 {
  const unusual = f64x2.splat(UNUSUAL);
  let at: u32 = 0;
  for (; at + 8 < length << 3; at += 16) {
    const own = v128.load(values + at);
    v128.store(values + at, v128.bitselect(v128.load(others + at), own, f64x2.eq(own, unusual)));
  }
  if (length & 1 && load<f64>(values + at) === UNUSUAL) store<f64>(values + at, load<f64>(others + at));
  return countUnusual(values, length);
}

/** Takes `first` where the truth is TRUE, and otherwise `second`. */
export function chooseNumbers(truths: u32, first: u32, second: u32, length: u32, out: u32): void {
  for (let row: u32 = 0; row < length; row++) {
    const truth = load<u8>(truths + row);
    const value = load<f64>(select<u32>(first, second, truth === 1) + (row << 3));
    store<f64>(out + (row << 3), truth === UNSURE ? UNUSUAL : value);
  }
}

export function truthsToNumbers(truths: u32, length: u32, out: u32): void {
  for (let row: u32 = 0; row < length; row++) {
    const truth = load<u8>(truths + row);
    store<f64>(out + (row << 3), truth < NULL ? f64(truth) : truth === NULL ? NaN : UNUSUAL);
  }
}

/** TRUE for a value that is among `count` sorted ones, and `absent` for any other. */
export function findAmong(values: u32, sorted: u32, count: u32, absent: u8, length: u32, out: u32): void {
  for (let row: u32 = 0; row < length; row++) {
    const value = load<f64>(values + (row << 3));
    let at = sorted;
    for (let left = count; left > 1; left -= left >> 1) at += u32(load<f64>(at + ((left >> 1) << 3)) <= value) * ((left >> 1) << 3);
    const truth = select<u8>(1, absent, count > 0 && load<f64>(at) === value);
    store<u8>(out + row, isFinite(value) ? truth : isNaN(value) ? NULL : UNSURE);
  }
}
