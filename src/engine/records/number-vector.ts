import type { Arena } from '../../wasm/arena.js';
import { type Kernels, kernels } from '../../wasm/heap.js';

/** NULL is `NaN`, and `UNUSUAL` is a value that a double can't hold, or that can't be computed. */
export interface NumberVector {
  readonly values: Float64Array;
  /** The values are whole numbers of `10^-scale`; 0 for floats, dates and booleans. A value's own scale may differ. */
  readonly scale: number;
  /**
   * Where some `UNUSUAL` values are known nearly, such as a third or a number of 20 digits: a low bound for each row,
   * and then a high bound for each. They settle any comparison or rounding that is not close.
   */
  readonly bounds?: (() => Float64Array) | undefined;
}

type KernelTaking<Args extends unknown[]> = {
  [Name in keyof Kernels]: Parameters<Kernels[Name]> extends Args ? Name : never;
}[keyof Kernels];

/** The name of a kernel that takes two operands, a length and a place for its results. */
export type VectorKernel = KernelTaking<[number, number, number, number]>;

/** Runs a kernel on a vector, and on a second vector or a constant, whichever it takes. */
export function apply(
  kernel: VectorKernel,
  values: Float64Array,
  operand: Float64Array | number,
  arena: Arena,
): Float64Array {
  const out = arena.numbers(values.length);
  const second = typeof operand === 'number' ? operand : operand.byteOffset;
  kernels()![kernel](values.byteOffset, second, values.length, out.byteOffset);
  return out;
}

export function countUnusual(values: Float64Array): number {
  return kernels()!.countUnusual(values.byteOffset, values.length);
}

/** Changes `values`, and counts those that are still `UNUSUAL`. */
export function fillUnusual(values: Float64Array, others: Float64Array): number {
  return kernels()!.fillUnusual(values.byteOffset, others.byteOffset, values.length);
}

export function boundsOf({ values, scale, bounds }: NumberVector, arena: Arena): Float64Array {
  return bounds?.() ?? boundsAround(values, 10 ** scale, 0, arena);
}

export function boundsAround(values: Float64Array, divisor: number, margin: number, arena: Arena): Float64Array {
  const { length, byteOffset } = values;
  const out = arena.numbers(2 * length);
  kernels()!.boundsBetween(byteOffset, byteOffset, divisor, margin, length, out.byteOffset);
  return out;
}

/** Allows for the error of one more step. */
export function widenBounds({ length, byteOffset }: Float64Array, arena: Arena): Float64Array {
  const out = arena.numbers(length);
  kernels()!.boundsBetween(byteOffset, byteOffset + length * 4, 1, 0, length / 2, out.byteOffset);
  return out;
}

/** Whether a further pass over the batch costs less than leaving this many rows to the exact evaluator. */
export function repaysAPass(rows: number, length: number): boolean {
  return rows * 128 > length;
}
