// Arithmetic on vectors. Exact numbers are safe integers. A result that is not, or that the exact evaluator would
// refuse, is unusual.

import { combineNumbers, floorOver, givesNull, mapNumbers, UNUSUAL } from './vectors';

/** A double that lies this near to a decimal of 15 digits, in relative terms, rounds to it. */
const FIFTEEN_DIGITS: f64 = 3.5e-16;

@inline
function safe(value: f64): f64 {
  return abs(value) <= f64.MAX_SAFE_INTEGER ? value : UNUSUAL;
}

@inline
function finite(value: f64): f64 {
  return isFinite(value) ? value : UNUSUAL;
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

/** Drops the fraction, as the division of integers does. */
export function divideWhole(left: u32, right: u32, length: u32, out: u32): void {
  combineNumbers(left, right, length, out, (a, b) => (b === 0 ? UNUSUAL : f64(i64(a) / i64(b))));
}

/** A quotient with a fraction is unusual. */
export function divideEvenly(left: u32, right: u32, length: u32, out: u32): void {
  combineNumbers(left, right, length, out, (a, b) => (trunc(a / b) * b === a ? trunc(a / b) : UNUSUAL));
}

export function takeRemainders(left: u32, right: u32, length: u32, out: u32): void {
  combineNumbers(left, right, length, out, (a, b) => (b === 0 ? UNUSUAL : f64(i64(a) % i64(b))));
}

export function addFloats(left: u32, right: u32, length: u32, out: u32): void {
  combineNumbers(left, right, length, out, (a, b) => finite(a + b));
}

export function subtractFloats(left: u32, right: u32, length: u32, out: u32): void {
  combineNumbers(left, right, length, out, (a, b) => finite(a - b));
}

export function multiplyFloats(left: u32, right: u32, length: u32, out: u32): void {
  combineNumbers(left, right, length, out, (a, b) => (a * b === 0 && a !== 0 && b !== 0 ? UNUSUAL : finite(a * b)));
}

export function divideFloats(left: u32, right: u32, length: u32, out: u32): void {
  combineNumbers(left, right, length, out, (a, b) => (a / b === 0 && a !== 0 ? UNUSUAL : finite(a / b)));
}

export function takeFloatRemainders(left: u32, right: u32, length: u32, out: u32): void {
  combineNumbers(left, right, length, out, (a, b) => finite(a % b));
}

// The kernels below take one vector and a constant.

export function scaleNumbers(values: u32, factor: f64, length: u32, out: u32): void {
  mapNumbers(values, factor, length, out, (value, factor) => safe(value * factor));
}

export function multiplyFloatsBy(values: u32, factor: f64, length: u32, out: u32): void {
  mapNumbers(values, factor, length, out, (value, factor) => finite(value * factor));
}

export function divideFloatsBy(values: u32, divisor: f64, length: u32, out: u32): void {
  mapNumbers(values, divisor, length, out, (value, divisor) => value / divisor);
}

export function takeMagnitudes(values: u32, _: f64, length: u32, out: u32): void {
  mapNumbers(values, 0, length, out, (value, _) => abs(value));
}

export function takeSigns(values: u32, _: f64, length: u32, out: u32): void {
  mapNumbers(values, 0, length, out, (value, _) => f64(i32(value > 0) - i32(value < 0)));
}

/** How many whole units each value holds, rounded down. */
export function roundDown(values: u32, unit: f64, length: u32, out: u32): void {
  mapNumbers(values, unit, length, out, (value, unit) => floorOver(value, unit));
}

export function roundUp(values: u32, unit: f64, length: u32, out: u32): void {
  mapNumbers(values, unit, length, out, (value, unit) => 0 - floorOver(-value, unit));
}

export function roundToZero(values: u32, unit: f64, length: u32, out: u32): void {
  mapNumbers(values, unit, length, out, (value, unit) => copysign(floorOver(abs(value), unit), value));
}

export function roundHalfAway(values: u32, unit: f64, length: u32, out: u32): void {
  mapNumbers(values, unit, length, out, (value, unit) => {
    const units = floorOver(abs(value), unit);
    return copysign(units + f64(i32(2 * (abs(value) - units * unit) >= unit)), value);
  });
}

export function roundHalfEven(values: u32, _: f64, length: u32, out: u32): void {
  mapNumbers(values, 0, length, out, (value, _) => nearest(value));
}

/** What is left above the last whole unit. */
export function takeRests(values: u32, unit: f64, length: u32, out: u32): void {
  mapNumbers(values, unit, length, out, (value, unit) => value - floorOver(value, unit) * unit);
}

/** Floats as decimals of 15 digits, times `factor`, where that is whole. */
export function floatsToDecimals(values: u32, factor: f64, length: u32, out: u32): void {
  mapNumbers(values, factor, length, out, (value, factor) => {
    const units = nearest(value * factor);
    return abs(units) < 1e15 && abs(value * factor - units) <= abs(units) * FIFTEEN_DIGITS ? units : UNUSUAL;
  });
}
