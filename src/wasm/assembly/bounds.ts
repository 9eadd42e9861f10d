// Bounds are two vectors of doubles, between which each row's true value lies. As in any vector, NaN is NULL, and
// infinity says that nothing is known. Bounds lie side by side: `length` lows, and then as many highs.

import { areFinite, givesNull, missingResults, NULL, UNSURE, UNUSUAL } from './vectors';

/** More than any one step can be off by, in relative terms: a cast to 15 digits, a decimal quotient or a root. */
const SLACK: f64 = 8e-15;
/** Below this a product of floats could underflow, which is an error. */
const TINY: f64 = 1e-150;

/** Loops take two rows at a time from the end, since the spare row of an odd length lands on the first high bound. */
@inline
function lastPair(length: u32): i32 {
  return ((i32(length) - 1) & ~1) << 3;
}

/** Where the bounds are not finite, both are `otherwise`. */
@inline
function storeBounds(lows: v128, highs: v128, otherwise: v128, at: u32, length: u32): void {
  lows = f64x2.sub(lows, f64x2.mul(f64x2.abs(lows), f64x2.splat(SLACK)));
  highs = f64x2.add(highs, f64x2.mul(f64x2.abs(highs), f64x2.splat(SLACK)));
  const isKnown = areFinite(f64x2.sub(highs, lows));
  v128.store(at, v128.bitselect(lows, otherwise, isKnown));
  v128.store(at + (length << 3), v128.bitselect(highs, otherwise, isKnown));
}

/** Bounds from two vectors over `divisor`, moved apart by `margin`. */
export function boundsBetween(lows: u32, highs: u32, divisor: f64, margin: f64, length: u32, out: u32): void {
  const divisors = f64x2.splat(divisor);
  const margins = f64x2.splat(margin);
  for (let at = lastPair(length); at >= 0; at -= 16) {
    const low = v128.load(lows + at);
    const high = f64x2.add(f64x2.div(v128.load(highs + at), divisors), margins);
    storeBounds(f64x2.sub(f64x2.div(low, divisors), margins), high, missingResults(low, low), out + at, length);
  }
}

/** A product or quotient is at its least and greatest where both operands are at a bound. */
@inline
function combineBounds(left: u32, right: u32, length: u32, out: u32, divides: bool): void {
  const zero = f64x2.splat(0);
  for (let at = lastPair(length); at >= 0; at -= 16) {
    const a = v128.load(left + at);
    const b = v128.load(right + at);
    const aHigh = v128.load(left + (length << 3) + at);
    const bHigh = v128.load(right + (length << 3) + at);
    const p = combine(a, b, divides);
    const q = combine(a, bHigh, divides);
    const r = combine(aHigh, b, divides);
    const s = combine(aHigh, bHigh, divides);
    let isKnown = v128.and(areFinite(a), areFinite(b));
    if (divides) isKnown = v128.and(isKnown, v128.or(f64x2.gt(b, zero), f64x2.lt(bHigh, zero)));
    const high = v128.bitselect(f64x2.pmax(f64x2.pmax(p, q), f64x2.pmax(r, s)), f64x2.splat(UNUSUAL), isKnown);
    storeBounds(f64x2.pmin(f64x2.pmin(p, q), f64x2.pmin(r, s)), high, missingResults(a, b), out + at, length);
  }
}

@inline
function combine(a: v128, b: v128, divides: bool): v128 {
  const result = divides ? f64x2.div(a, b) : f64x2.mul(a, b);
  const hasZero = v128.or(f64x2.eq(a, f64x2.splat(0)), f64x2.eq(b, f64x2.splat(0)));
  return v128.bitselect(f64x2.splat(UNUSUAL), result, v128.andnot(f64x2.lt(f64x2.abs(result), f64x2.splat(TINY)), hasZero));
}

/** A negative `sign` subtracts. */
export function addBounds(left: u32, right: u32, sign: f64, length: u32, out: u32): void {
  const size = length << 3;
  const lesser = sign < 0 ? right + size : right;
  const greater = sign < 0 ? right : right + size;
  const signs = f64x2.splat(sign);
  for (let at = lastPair(length); at >= 0; at -= 16) {
    const a = v128.load(left + at);
    const b = v128.load(lesser + at);
    const high = f64x2.add(v128.load(left + size + at), f64x2.mul(signs, v128.load(greater + at)));
    storeBounds(f64x2.add(a, f64x2.mul(signs, b)), high, missingResults(a, b), out + at, length);
  }
}

export function multiplyBounds(left: u32, right: u32, length: u32, out: u32): void {
  combineBounds(left, right, length, out, false);
}

export function divideBounds(left: u32, right: u32, length: u32, out: u32): void {
  combineBounds(left, right, length, out, true);
}

export function boundMagnitudes(bounds: u32, length: u32, out: u32): void {
  for (let at = lastPair(length); at >= 0; at -= 16) {
    const low = v128.load(bounds + at);
    const high = v128.load(bounds + (length << 3) + at);
    const least = f64x2.pmax(f64x2.pmax(low, f64x2.neg(high)), f64x2.splat(0));
    storeBounds(least, f64x2.pmax(f64x2.neg(low), high), missingResults(low, low), out + at, length);
  }
}

/** Decides the rows that are UNSURE, where the two bounds don't overlap. */
export function compareBounds(left: u32, right: u32, ifLess: u8, ifGreater: u8, length: u32, truths: u32): void {
  for (let row: u32 = 0; row < length; row++) {
    if (load<u8>(truths + row) !== UNSURE) continue;
    const a = load<f64>(left + (row << 3));
    const b = load<f64>(right + (row << 3));
    if (givesNull(a, b)) store<u8>(truths + row, NULL);
    else if (a === UNUSUAL || b === UNUSUAL) continue;
    else if (load<f64>(left + ((length + row) << 3)) < b) store<u8>(truths + row, ifLess);
    else if (load<f64>(right + ((length + row) << 3)) < a) store<u8>(truths + row, ifGreater);
  }
}

/** For bounds that have been rounded: the value where both are the same, which is then the true value's too. */
export function agreedNumbers(bounds: u32, length: u32, out: u32): void {
  for (let at: u32 = 0; at < length << 3; at += 8) {
    const low = load<f64>(bounds + at);
    const isAgreed = low === load<f64>(bounds + (length << 3) + at) && abs(low) <= f64.MAX_SAFE_INTEGER;
    store<f64>(out + at, isAgreed || isNaN(low) ? low : UNUSUAL);
  }
}
