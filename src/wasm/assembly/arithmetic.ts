// Arithmetic on vectors. Exact numbers are safe integers. A result that is not, or that the exact evaluator would
// refuse, is unusual.

import { areFinite, combineNumbers, floorsOver, missingResults, UNUSUAL } from './vectors';

/** A double that lies this near to a decimal of 15 digits, in relative terms, rounds to it. */
const FIFTEEN_DIGITS: f64 = 3.5e-16;

// Each kernel passes one of these to a loop, which the compiler then writes out for it alone.
const enum Operation {
  Add,
  Subtract,
  Multiply,
  Divide,
  MultiplyExactly,
  DivideEvenly,
  Magnitude,
  Sign,
  Floor,
  Ceiling,
  Truncate,
  HalfAway,
  HalfEven,
  Rest,
  ToDecimal,
}

@inline
function areSafe(values: v128): v128 {
  return f64x2.le(f64x2.abs(values), f64x2.splat(f64.MAX_SAFE_INTEGER));
}

@inline
function unusualUnless(isKnown: v128, values: v128): v128 {
  return v128.bitselect(values, f64x2.splat(UNUSUAL), isKnown);
}

@inline
function withSignOf(sizes: v128, values: v128): v128 {
  return v128.or(sizes, v128.xor(values, f64x2.abs(values)));
}

/** Works on two finite operands at a time. Where there is no result, it gives one that is not finite. */
@inline
function operate(operation: Operation, a: v128, b: v128): v128 {
  const zero = f64x2.splat(0);
  const one = f64x2.splat(1);
  if (operation === Operation.Add) return f64x2.add(a, b);
  if (operation === Operation.Subtract) return f64x2.sub(a, b);
  if (operation === Operation.MultiplyExactly) return unusualUnless(areSafe(f64x2.mul(a, b)), f64x2.mul(a, b));
  if (operation === Operation.Multiply || operation === Operation.Divide) {
    const result = operation === Operation.Multiply ? f64x2.mul(a, b) : f64x2.div(a, b);
    // An underflow is an error.
    return unusualUnless(v128.or(f64x2.ne(result, zero), v128.or(f64x2.eq(a, zero), f64x2.eq(b, zero))), result);
  }
  if (operation === Operation.DivideEvenly) {
    const quotient = f64x2.trunc(f64x2.div(a, b));
    return unusualUnless(f64x2.eq(f64x2.mul(quotient, b), a), quotient);
  }
  if (operation === Operation.Magnitude) return f64x2.abs(a);
  if (operation === Operation.Sign) return v128.and(withSignOf(one, a), f64x2.ne(a, zero));
  if (operation === Operation.Floor) return floorsOver(a, b);
  if (operation === Operation.Ceiling) return f64x2.sub(zero, floorsOver(f64x2.neg(a), b));
  if (operation === Operation.Truncate) return withSignOf(floorsOver(f64x2.abs(a), b), a);
  if (operation === Operation.HalfEven) return f64x2.nearest(a);
  if (operation === Operation.Rest) return f64x2.sub(a, f64x2.mul(floorsOver(a, b), b));
  if (operation === Operation.HalfAway) {
    const units = floorsOver(f64x2.abs(a), b);
    const rest = f64x2.sub(f64x2.abs(a), f64x2.mul(units, b));
    return withSignOf(f64x2.add(units, v128.and(f64x2.ge(f64x2.add(rest, rest), b), one)), a);
  }
  const units = f64x2.nearest(f64x2.mul(a, b));
  const isNear = f64x2.le(f64x2.abs(f64x2.sub(f64x2.mul(a, b), units)), f64x2.mul(f64x2.abs(units), f64x2.splat(FIFTEEN_DIGITS)));
  return unusualUnless(v128.and(isNear, f64x2.lt(f64x2.abs(units), f64x2.splat(1e15))), units);
}

@inline
function onPairs(operation: Operation, left: u32, right: u32, length: u32, out: u32): void {
  for (let at: u32 = 0; at < length << 3; at += 16) {
    const a = v128.load(left + at);
    const b = v128.load(right + at);
    const result = operate(operation, a, b);
    const isKnown = v128.and(areFinite(result), areFinite(b));
    v128.store(out + at, i64x2.bitmask(isKnown) === 3 ? result : v128.bitselect(result, missingResults(a, b), isKnown));
  }
}

@inline
function onEach(operation: Operation, values: u32, constant: f64, length: u32, out: u32): void {
  const b = f64x2.splat(constant);
  for (let at: u32 = 0; at < length << 3; at += 16) {
    const a = v128.load(values + at);
    const result = operate(operation, a, b);
    v128.store(out + at, v128.bitselect(unusualUnless(areFinite(result), result), a, areFinite(a)));
  }
}

/** A negative `rightFactor` subtracts. */
export function addNumbers(left: u32, leftFactor: f64, right: u32, rightFactor: f64, length: u32, out: u32): void {
  for (let at: u32 = 0; at < length << 3; at += 16) {
    const a = f64x2.mul(v128.load(left + at), f64x2.splat(leftFactor));
    const b = f64x2.mul(v128.load(right + at), f64x2.splat(rightFactor));
    const isKnown = areSafe(f64x2.add(f64x2.abs(a), f64x2.abs(b)));
    let sum = f64x2.add(a, b);
    if (i64x2.bitmask(isKnown) !== 3) sum = v128.bitselect(sum, missingResults(v128.load(left + at), v128.load(right + at)), isKnown);
    v128.store(out + at, sum);
  }
}

export function multiplyNumbers(left: u32, right: u32, length: u32, out: u32): void {
  onPairs(Operation.MultiplyExactly, left, right, length, out);
}

/** Drops the fraction, as the division of integers does. */
export function divideWhole(left: u32, right: u32, length: u32, out: u32): void {
  combineNumbers(left, right, length, out, (a, b) => (b === 0 ? UNUSUAL : f64(i64(a) / i64(b))));
}

/** A quotient with a fraction is unusual. */
export function divideEvenly(left: u32, right: u32, length: u32, out: u32): void {
  onPairs(Operation.DivideEvenly, left, right, length, out);
}

export function takeRemainders(left: u32, right: u32, length: u32, out: u32): void {
  combineNumbers(left, right, length, out, (a, b) => (b === 0 ? UNUSUAL : f64(i64(a) % i64(b))));
}

export function addFloats(left: u32, right: u32, length: u32, out: u32): void {
  onPairs(Operation.Add, left, right, length, out);
}

export function subtractFloats(left: u32, right: u32, length: u32, out: u32): void {
  onPairs(Operation.Subtract, left, right, length, out);
}

export function multiplyFloats(left: u32, right: u32, length: u32, out: u32): void {
  onPairs(Operation.Multiply, left, right, length, out);
}

export function divideFloats(left: u32, right: u32, length: u32, out: u32): void {
  onPairs(Operation.Divide, left, right, length, out);
}

export function takeFloatRemainders(left: u32, right: u32, length: u32, out: u32): void {
  combineNumbers(left, right, length, out, (a, b) => (b === 0 ? UNUSUAL : a % b));
}

// The kernels below take one vector and a constant.

export function scaleNumbers(values: u32, factor: f64, length: u32, out: u32): void {
  onEach(Operation.MultiplyExactly, values, factor, length, out);
}

export function multiplyFloatsBy(values: u32, factor: f64, length: u32, out: u32): void {
  onEach(Operation.Multiply, values, factor, length, out);
}

export function divideFloatsBy(values: u32, divisor: f64, length: u32, out: u32): void {
  onEach(Operation.Divide, values, divisor, length, out);
}

export function takeMagnitudes(values: u32, _: f64, length: u32, out: u32): void {
  onEach(Operation.Magnitude, values, 0, length, out);
}

export function takeSigns(values: u32, _: f64, length: u32, out: u32): void {
  onEach(Operation.Sign, values, 0, length, out);
}

/** How many whole units each value holds, rounded down. */
export function roundDown(values: u32, unit: f64, length: u32, out: u32): void {
  onEach(Operation.Floor, values, unit, length, out);
}

export function roundUp(values: u32, unit: f64, length: u32, out: u32): void {
  onEach(Operation.Ceiling, values, unit, length, out);
}

export function roundToZero(values: u32, unit: f64, length: u32, out: u32): void {
  onEach(Operation.Truncate, values, unit, length, out);
}

export function roundHalfAway(values: u32, unit: f64, length: u32, out: u32): void {
  onEach(Operation.HalfAway, values, unit, length, out);
}

export function roundHalfEven(values: u32, _: f64, length: u32, out: u32): void {
  onEach(Operation.HalfEven, values, 0, length, out);
}

/** What is left above the last whole unit. */
export function takeRests(values: u32, unit: f64, length: u32, out: u32): void {
  onEach(Operation.Rest, values, unit, length, out);
}

/** Floats as decimals of 15 digits, times `factor`, where that is whole. */
export function floatsToDecimals(values: u32, factor: f64, length: u32, out: u32): void {
  onEach(Operation.ToDecimal, values, factor, length, out);
}
