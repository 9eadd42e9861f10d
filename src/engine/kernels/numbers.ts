import { UNUSUAL } from '../../data/batch.js';
import { Decimal } from '../../data/decimal.js';
import { Interval, MICROS_PER_DAY, type Value } from '../../data/value.js';
import { isNumeric, toFloat, trimScale } from '../../expression/values/numbers.js';
import type { Arena } from '../../wasm/arena.js';
import { kernels } from '../../wasm/heap.js';
import { MAX_VECTOR_SCALE, toNumber } from '../records/number-reading.js';
import {
  apply,
  boundsAround,
  boundsOf,
  countUnusual,
  fillUnusual,
  type NumberVector,
  type VectorKernel,
  widenBounds,
} from '../records/number-vector.js';
import { FALSE, TRUE } from './kernel.js';
import { combineTruths, countUnsure, FIRST_SURE, type Outcomes } from './truths.js';

/** The places to which a quotient, or a float that becomes a decimal, is tried exactly. Beyond them it has bounds. */
export const TRIED_SCALE = 6;
/** `compareNumbers` reads no more of a constant. */
export const CONSTANT_LENGTH = 4;

export function wholes(values: Float64Array): NumberVector {
  return { values, scale: 0 };
}

/** A constant as it stands in a vector of that scale. */
export function constantNumber(value: Value, scale: number): number {
  if (!(value instanceof Interval)) return toNumber(value, scale);
  return toNumber(BigInt(value.months * 30 + value.days) * MICROS_PER_DAY + value.micros, 0);
}

/** @param isCompared It is only the right operand of `compare`, which needs just its first values. */
export function constantVectors(value: Value, isCompared = false): (length: number, arena: Arena) => NumberVector {
  const scale = value instanceof Decimal ? Math.min(trimScale(value).scale, MAX_VECTOR_SCALE) : 0;
  const number = constantNumber(value, scale);
  const nearest = number === UNUSUAL && isNumeric(value) ? toFloat(value) : undefined;
  const isKnownNearly = Number.isFinite(nearest) && Math.abs(nearest!) > 1e-150;
  return (length, arena) => ({
    values: arena.filledNumbers(isCompared && !isKnownNearly ? CONSTANT_LENGTH : length, number),
    scale,
    bounds: isKnownNearly ? () => boundsAround(arena.filledNumbers(length, nearest!), 1, 0, arena) : undefined,
  });
}

/** The same numbers at a greater scale. */
export function rescale(vector: NumberVector, scale: number, arena: Arena): NumberVector {
  if (scale === vector.scale) return vector;
  const values = apply('scaleNumbers', vector.values, 10 ** (scale - vector.scale), arena);
  return { values, scale, bounds: () => boundsOf(vector, arena) };
}

export function toFloats(vector: NumberVector, arena: Arena): NumberVector {
  const { values, scale, bounds } = vector;
  return scale === 0 ? vector : { values: apply('divideFloatsBy', values, 10 ** scale, arena), scale: 0, bounds };
}

/** Keeps 15 digits, as a cast does. */
export function toDecimals(floats: NumberVector, scale: number, arena: Arena): NumberVector {
  const values = apply('floatsToDecimals', floats.values, 10 ** scale, arena);
  return { values, scale, bounds: () => widenBounds(boundsOf(floats, arena), arena) };
}

/** Rounds with a kernel that never decreases, so that a value whose two bounds round alike is known. */
export function round(vector: NumberVector, kernel: VectorKernel, places: number, arena: Arena): NumberVector {
  let values = apply(kernel, vector.values, 10 ** Math.max(vector.scale - places, 0), arena);
  if (places > vector.scale) values = apply('scaleNumbers', values, 10 ** (places - vector.scale), arena);
  if (vector.bounds && countUnusual(values) > 0) {
    const rounded = apply(kernel, apply('multiplyFloatsBy', vector.bounds(), 10 ** places, arena), 1, arena);
    const agreed = arena.numbers(values.length);
    kernels()!.agreedNumbers(rounded.byteOffset, values.length, agreed.byteOffset);
    fillUnusual(values, agreed);
  }
  return places < 0 ? wholes(apply('scaleNumbers', values, 10 ** -places, arena)) : { values, scale: places };
}

export function compare(a: NumberVector, b: NumberVector, outcomes: Outcomes, arena: Arena): Uint8Array {
  const [less, equal, greater] = outcomes;
  const { length } = a.values;
  const isConstant = b.values.length !== length;
  const scale = Math.max(a.scale, b.scale);
  const out = arena.bytes(length);
  const wasm = kernels()!;
  wasm.compareNumbers(
    a.values.byteOffset,
    10 ** (scale - a.scale),
    b.values.byteOffset,
    10 ** (scale - b.scale),
    +isConstant,
    less,
    equal,
    greater,
    length,
    out.byteOffset,
  );
  if ((a.bounds || b.bounds) && countUnsure(out, arena) > 0) {
    const right = isConstant ? { values: arena.filledNumbers(length, b.values[0]!), scale: b.scale } : b;
    const [first, second] = [boundsOf(a, arena), boundsOf(right, arena)];
    wasm.compareBounds(first.byteOffset, second.byteOffset, less, greater, length, out.byteOffset);
  }
  return out;
}

export function findNullNumbers({ values, bounds }: NumberVector, arena: Arena): Uint8Array {
  const find = ({ byteOffset }: Float64Array): Uint8Array => {
    const out = arena.bytes(values.length);
    kernels()!.findNullNumbers(byteOffset, values.length, out.byteOffset);
    return out;
  };
  const truths = find(values);
  return bounds && countUnsure(truths, arena) > 0 ? combineTruths(truths, find(bounds()), FIRST_SURE, arena) : truths;
}

/** Takes `first` where the condition is TRUE, and otherwise `second`. */
export function chooseNumbers(
  conditions: Uint8Array,
  first: NumberVector,
  second: NumberVector,
  arena: Arena,
): NumberVector {
  const { length } = conditions;
  const choose = (a: Float64Array, b: Float64Array): Float64Array => {
    const out = arena.numbers(a.length);
    for (let at = 0; at < out.byteLength; at += length * 8)
      kernels()!.chooseNumbers(
        conditions.byteOffset,
        a.byteOffset + at,
        b.byteOffset + at,
        length,
        out.byteOffset + at,
      );
    return out;
  };
  const scale = Math.max(first.scale, second.scale);
  const [a, b] = [rescale(first, scale, arena), rescale(second, scale, arena)];
  const bounds = (a.bounds || b.bounds) && (() => choose(boundsOf(a, arena), boundsOf(b, arena)));
  return { values: choose(a.values, b.values), scale, bounds };
}

export function truthsToNumbers(truths: Uint8Array, arena: Arena): NumberVector {
  const values = arena.numbers(truths.length);
  kernels()!.truthsToNumbers(truths.byteOffset, truths.length, values.byteOffset);
  return wholes(values);
}

/** Zero is FALSE, and any other number TRUE. */
export function numbersToTruths(numbers: NumberVector, arena: Arena): Uint8Array {
  return compare(numbers, wholes(arena.filledNumbers(CONSTANT_LENGTH, 0)), [TRUE, FALSE, TRUE], arena);
}
