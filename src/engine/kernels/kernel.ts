import type { Spans } from '../../data/batch.js';
import type { Records } from '../records/records.js';
import type { NumberVector } from '../records/typed-column.js';

/**
 * Kernels work out an expression for a whole batch in plain loops. They are a shortcut only: wherever one is not
 * sure to agree with the exact evaluator, it says so, and that row is evaluated exactly.
 * A kernel's result is valid until it is called again, and must not be changed.
 */
export type TruthKernel = (records: Records) => Uint8Array;
export type NumberKernel = (records: Records) => NumberVector;
export type TextKernel = (records: Records) => Spans;

export const FALSE = 0;
export const TRUE = 1;
export const NULL = 2;
export const UNSURE = 3;

/** In a text kernel's `starts`. */
export const NULL_TEXT = -1;
export const UNSURE_TEXT = -2;

/** Gives an array of at least the length asked for, and the same one again while that is long enough. */
export function reusable<T extends { readonly length: number }>(create: (length: number) => T): (length: number) => T {
  let array = create(0);
  return (length) => {
    if (array.length < length) array = create(Math.ceil(length * 1.25));
    return array;
  };
}

export const reusableBytes = (): ((length: number) => Uint8Array) => reusable((length) => new Uint8Array(length));
export const reusableWords = (): ((length: number) => Int32Array) => reusable((length) => new Int32Array(length));
export const reusableNumbers = (): ((length: number) => Float64Array) => reusable((length) => new Float64Array(length));

/** Compiles every item, or gives undefined if one has no kernel. */
export function allOf<T, K>(items: readonly T[], compile: (item: T) => K | undefined): K[] | undefined {
  const kernels = items.map((item) => compile(item));
  return kernels.every((kernel) => kernel !== undefined) ? kernels : undefined;
}

export function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}
