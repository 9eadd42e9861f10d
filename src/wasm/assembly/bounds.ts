// Bounds are two vectors of doubles, between which each row's true value lies. As in any vector, NaN is NULL, and
// infinity says that nothing is known. Bounds lie side by side: `length` lows, and then as many highs.

import { givesNull, NULL, UNSURE, UNUSUAL } from './vectors';

/** More than any one step can be off by, in relative terms: a cast to 15 digits, a decimal quotient or a root. */
const SLACK: f64 = 8e-15;
/** Below this a product of floats could underflow, which is an error. */
const TINY: f64 = 1e-150;

@inline
function storeBounds(low: f64, high: f64, at: u32, length: u32): void {
  low -= abs(low) * SLACK;
  high += abs(high) * SLACK;
  const isKnown = isFinite(high - low);
  store<f64>(at, isKnown ? low : UNUSUAL);
  store<f64>(at + (length << 3), isKnown ? high : UNUSUAL);
}

@inline
function storeBoth(value: f64, at: u32, length: u32): void {
  store<f64>(at, value);
  store<f64>(at + (length << 3), value);
}

/** Bounds from two vectors over `divisor`, moved apart by `margin`. */
export function boundsBetween(lows: u32, highs: u32, divisor: f64, margin: f64, length: u32, out: u32): void {
  for (let at: u32 = 0; at < length << 3; at += 8) {
    const low = load<f64>(lows + at);
    if (isNaN(low)) storeBoth(NaN, out + at, length);
    else storeBounds(low / divisor - margin, load<f64>(highs + at) / divisor + margin, out + at, length);
  }
}

/** Each operation is at its least and greatest where both operands are at a bound. */
function combineBounds(left: u32, right: u32, length: u32, out: u32, divides: bool, operate: (a: f64, b: f64) => f64): void {
  const size = length << 3;
  for (let at: u32 = 0; at < size; at += 8) {
    const a = load<f64>(left + at);
    const b = load<f64>(right + at);
    const aHigh = load<f64>(left + size + at);
    const bHigh = load<f64>(right + size + at);
    if (!isFinite(a) || !isFinite(b) || (divides && b <= 0 && bHigh >= 0)) {
      storeBoth(givesNull(a, b) ? NaN : UNUSUAL, out + at, length);
      continue;
    }
    const p = operate(a, b);
    const q = operate(a, bHigh);
    const r = operate(aHigh, b);
    const s = operate(aHigh, bHigh);
    storeBounds(min(min(p, q), min(r, s)), max(max(p, q), max(r, s)), out + at, length);
  }
}

/** A negative `sign` subtracts. */
export function addBounds(left: u32, right: u32, sign: f64, length: u32, out: u32): void {
  const size = length << 3;
  const lesser = sign < 0 ? right + size : right;
  const greater = sign < 0 ? right : right + size;
  for (let at: u32 = 0; at < size; at += 8) {
    const a = load<f64>(left + at);
    const b = load<f64>(lesser + at);
    if (givesNull(a, b)) storeBoth(NaN, out + at, length);
    else storeBounds(a + sign * b, load<f64>(left + size + at) + sign * load<f64>(greater + at), out + at, length);
  }
}

export function multiplyBounds(left: u32, right: u32, length: u32, out: u32): void {
  combineBounds(left, right, length, out, false, (a, b) => (abs(a * b) < TINY && a !== 0 && b !== 0 ? UNUSUAL : a * b));
}

export function divideBounds(left: u32, right: u32, length: u32, out: u32): void {
  combineBounds(left, right, length, out, true, (a, b) => (abs(a / b) < TINY && a !== 0 ? UNUSUAL : a / b));
}

export function boundMagnitudes(bounds: u32, length: u32, out: u32): void {
  for (let at: u32 = 0; at < length << 3; at += 8) {
    const low = load<f64>(bounds + at);
    const high = load<f64>(bounds + (length << 3) + at);
    if (!isFinite(low)) storeBoth(low, out + at, length);
    else storeBounds(max(max(low, -high), 0), max(-low, high), out + at, length);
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
