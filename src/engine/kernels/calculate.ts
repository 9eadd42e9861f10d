import { UNUSUAL } from '../../data/batch.js';
import type { ArithmeticOperator } from '../../expression/values/arithmetic.js';
import type { Arena } from '../../wasm/arena.js';
import { kernels } from '../../wasm/heap.js';
import { MAX_VECTOR_SCALE } from '../records/number-reading.js';
import { apply, boundsOf, type NumberVector, type VectorKernel } from '../records/number-vector.js';
import { rescale, TRIED_SCALE, wholes } from './numbers.js';

const FLOAT_KERNELS: Readonly<Record<ArithmeticOperator, VectorKernel>> = {
  '+': 'addFloats',
  '-': 'subtractFloats',
  '*': 'multiplyFloats',
  '/': 'divideFloats',
  '%': 'takeFloatRemainders',
};

/** Works on each row of two vectors, in the arithmetic of one kind of number. */
export function calculate(
  operator: ArithmeticOperator,
  kind: 'integer' | 'decimal' | 'float',
  a: NumberVector,
  b: NumberVector,
  arena: Arena,
): NumberVector {
  if (kind === 'integer' && operator === '/') return wholes(apply('divideWhole', a.values, b.values, arena));
  const hasBounds = operator !== '%' && (kind !== 'float' || a.bounds || b.bounds);
  const bounds = hasBounds ? () => calculateBounds(operator, boundsOf(a, arena), boundsOf(b, arena), arena) : undefined;
  if (kind === 'float') return { values: apply(FLOAT_KERNELS[operator], a.values, b.values, arena), scale: 0, bounds };
  return { ...calculateExactly(operator, a, b, arena), bounds };
}

function calculateExactly(operator: ArithmeticOperator, a: NumberVector, b: NumberVector, arena: Arena): NumberVector {
  const { length } = a.values;
  if (operator === '*') {
    const scale = a.scale + b.scale;
    if (scale > MAX_VECTOR_SCALE) return wholes(arena.filledNumbers(length, UNUSUAL));
    return { values: apply('multiplyNumbers', a.values, b.values, arena), scale };
  }
  if (operator === '/') {
    // PostgreSQL keeps 16 digits or more, so it too gives exactly any quotient that fits here.
    const scale = Math.max(TRIED_SCALE, a.scale);
    return { values: apply('divideEvenly', rescale(a, scale + b.scale, arena).values, b.values, arena), scale };
  }
  const scale = Math.max(a.scale, b.scale);
  if (operator === '%') {
    const [dividends, divisors] = [rescale(a, scale, arena), rescale(b, scale, arena)];
    return { values: apply('takeRemainders', dividends.values, divisors.values, arena), scale };
  }
  const values = arena.numbers(length);
  const [left, right] = [10 ** (scale - a.scale), (operator === '-' ? -1 : 1) * 10 ** (scale - b.scale)];
  kernels()!.addNumbers(a.values.byteOffset, left, b.values.byteOffset, right, length, values.byteOffset);
  return { values, scale };
}

function calculateBounds(operator: ArithmeticOperator, a: Float64Array, b: Float64Array, arena: Arena): Float64Array {
  const out = arena.numbers(a.length);
  const [wasm, length] = [kernels()!, a.length / 2];
  if (operator === '*') wasm.multiplyBounds(a.byteOffset, b.byteOffset, length, out.byteOffset);
  else if (operator === '/') wasm.divideBounds(a.byteOffset, b.byteOffset, length, out.byteOffset);
  else wasm.addBounds(a.byteOffset, b.byteOffset, operator === '-' ? -1 : 1, length, out.byteOffset);
  return out;
}
