import type { Arena } from '../../wasm/arena.js';
import { kernels } from '../../wasm/heap.js';
import { FALSE, NULL, TRUE, UNSURE } from './kernel.js';

/** The result for each pair of truths, at two bits each. */
export type TruthTable = number;

/** What a comparison gives for less, equal and greater. */
export type Outcomes = readonly [number, number, number];

export const LESS: Outcomes = [TRUE, FALSE, FALSE];
export const GREATER: Outcomes = [FALSE, FALSE, TRUE];
export const EQUAL: Outcomes = [FALSE, TRUE, FALSE];

export function truthTable(logic: (a: number, b: number) => number): TruthTable {
  let table = 0;
  for (let pair = 0; pair < 16; pair++) table |= logic(pair >> 2, pair & 3) << (2 * pair);
  return table;
}

/** The left operand settles AND and OR where it can, as it does in the exact evaluator. */
function connective(decisive: number): TruthTable {
  return truthTable((a, b) => (a === decisive || a === UNSURE ? a : b === (decisive ^ 1) ? a : b));
}

export const AND = connective(FALSE);
export const OR = connective(TRUE);
/** The first truth, unless that is UNSURE. */
export const FIRST_SURE = truthTable((a, b) => (a === UNSURE ? b : a));

export function combineTruths(a: Uint8Array, b: Uint8Array, table: TruthTable, arena: Arena): Uint8Array {
  const out = arena.bytes(a.length);
  kernels()!.combineTruths(a.byteOffset, b.byteOffset, table, a.length, out.byteOffset);
  return out;
}

export function compareTruths(a: Uint8Array, b: Uint8Array, outcomes: Outcomes, arena: Arena): Uint8Array {
  const table = truthTable((x, y) => (Math.max(x, y) >= NULL ? Math.max(x, y) : outcomes[x - y + 1]!));
  return combineTruths(a, b, table, arena);
}

const NOT = truthTable((truth) => (truth < NULL ? truth ^ 1 : truth));

export function negateTruths(truths: Uint8Array, arena: Arena): Uint8Array {
  return combineTruths(truths, truths, NOT, arena);
}

const IS_NULL = truthTable((truth) => (truth === UNSURE ? truth : +(truth === NULL)));

export function findNullTruths(truths: Uint8Array, arena: Arena): Uint8Array {
  return combineTruths(truths, truths, IS_NULL, arena);
}

/** Takes `first` where the condition is TRUE, and otherwise `second`. */
export function chooseTruths(conditions: Uint8Array, first: Uint8Array, second: Uint8Array, arena: Arena): Uint8Array {
  const out = arena.bytes(first.length);
  kernels()!.chooseTruths(conditions.byteOffset, first.byteOffset, second.byteOffset, out.length, out.byteOffset);
  return out;
}

export function countUnsure({ byteOffset, length }: Uint8Array, arena: Arena): number {
  return kernels()!.listRows(byteOffset, UNSURE, 0, length, arena.allocate(length * 4));
}
