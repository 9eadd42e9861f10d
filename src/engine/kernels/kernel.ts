import type { Spans } from '../../data/batch.js';
import type { Kernels } from '../../wasm/heap.js';
import { kernels } from '../../wasm/heap.js';
import type { Records } from '../records/records.js';
import type { NumberVector } from '../records/typed-column.js';

/**
 * Kernels work out an expression for a whole batch. They are a shortcut only: wherever one is not sure to agree with
 * the exact evaluator, it says so, and that row is evaluated exactly. Their results lie in the heap until the check
 * ends. Truths are the caller's to change; numbers and texts may be a column's own.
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

/** Compiles every item, or gives undefined if one has no kernel. */
export function allOf<T, K>(items: readonly T[], compile: (item: T) => K | undefined): K[] | undefined {
  const kernels = items.map((item) => compile(item));
  return kernels.every((kernel) => kernel !== undefined) ? kernels : undefined;
}

/** A truth kernel that fills the array which it is given. */
export function writing(write: (records: Records, out: Uint8Array, wasm: Kernels) => void): TruthKernel {
  return (records) => {
    const out = records.temporary.bytes(records.length);
    write(records, out, kernels()!);
    return out;
  };
}

/** The selected rows that have this truth, in the heap for as long as the batch. */
export function rowsWith(
  truth: number,
  truths: Uint8Array,
  selected: Uint8Array | undefined,
  records: Records,
): Int32Array {
  const { length, temporary, arena } = records;
  const wasm = kernels();
  if (!wasm) return Int32Array.from(truths.keys()).filter((row) => truths[row] === truth && selected?.[row] !== 0);
  const list = temporary.allocate(length * 4);
  const count = wasm.listRows(truths.byteOffset, truth, temporary.addressOf(selected), length, list);
  if (count === 0) return NO_ROWS;
  const rows = arena.words(count);
  wasm.gatherWords(list, 4, 0, count, rows.byteOffset);
  return rows;
}

const NO_ROWS = new Int32Array(0);
