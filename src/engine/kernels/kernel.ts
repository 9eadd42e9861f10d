import type { Spans } from '../../data/batch.js';
import type { Value } from '../../data/value.js';
import type { Call } from '../../expression/functions/definition.js';
import type { FunctionName } from '../../expression/functions/registry.js';
import type { Typed } from '../../expression/tree.js';
import { type Kernels, kernels } from '../../wasm/heap.js';
import type { NumberVector } from '../records/number-vector.js';
import type { Records } from '../records/records.js';

/**
 * Kernels work out an expression for a whole batch. They are a shortcut only: wherever one is not sure to agree with
 * the exact evaluator, it says so, and that row is evaluated exactly. Their results lie in the heap until the check
 * ends. Truths are the caller's to change; numbers and texts may be a column's own.
 */
export type Kernel<Vector> = (records: Records) => Vector;
export type TruthKernel = Kernel<Uint8Array>;
export type NumberKernel = Kernel<NumberVector>;
export type TextKernel = Kernel<Spans>;

/** Compiles the operands of a call. One that has no kernel is unsure on every row. */
export interface Compiler {
  truths(node: Typed): TruthKernel;
  /** Dates and times are microseconds, and so is an interval, in which a month counts as 30 days. */
  numbers(node: Typed): NumberKernel;
  /** Any number, as a float. */
  floats(node: Typed): NumberKernel;
  texts(node: Typed): TextKernel;
}

/** The kernels of some functions. Each gives undefined for operands that it does not take. */
export type CallKernels<Vector> = Partial<
  Record<FunctionName, (call: Call, compile: Compiler) => Kernel<Vector> | undefined>
>;

export const FALSE = 0;
export const TRUE = 1;
export const NULL = 2;
export const UNSURE = 3;

export function truthOf(value: Value): number {
  return value === null ? NULL : +(value === true);
}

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

/** Undefined unless the node is a constant. */
export function constantOf(node: Typed | undefined): Value | undefined {
  return node?.kind === 'constant' ? node.value : undefined;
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
