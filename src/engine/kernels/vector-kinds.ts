import type { Spans } from '../../data/batch.js';
import { isText } from '../../expression/binding/types.js';
import type { Typed } from '../../expression/tree.js';
import type { NumberVector } from '../records/number-vector.js';
import type { Records } from '../records/records.js';
import { type Compiler, type Kernel, NULL } from './kernel.js';
import { chooseNumbers, compare, findNullNumbers, wholes } from './numbers.js';
import { chooseTexts, compareTexts, constantTexts, findNullTexts } from './texts.js';
import { chooseTruths, compareTruths, findNullTruths, type Outcomes } from './truths.js';

/** What comparisons and choices need of a vector, whatever it holds. */
export interface VectorKind<Vector> {
  compile(node: Typed, compile: Compiler): Kernel<Vector>;
  nulls: Kernel<Vector>;
  findNulls(vector: Vector, records: Records): Uint8Array;
  compare(a: Vector, b: Vector, outcomes: Outcomes, records: Records): Uint8Array;
  /** Takes `first` where the condition is TRUE, and otherwise `second`. */
  choose(conditions: Uint8Array, first: Vector, second: Vector, records: Records): Vector;
}

export const TRUTHS: VectorKind<Uint8Array> = {
  compile: (node, compile) => compile.truths(node),
  nulls: ({ length, temporary }) => temporary.filledBytes(length, NULL),
  findNulls: (truths, { temporary }) => findNullTruths(truths, temporary),
  compare: (a, b, outcomes, { temporary }) => compareTruths(a, b, outcomes, temporary),
  choose: (conditions, first, second, { temporary }) => chooseTruths(conditions, first, second, temporary),
};

export const NUMBERS: VectorKind<NumberVector> = {
  compile: (node, compile) => compile.numbers(node),
  nulls: ({ length, temporary }) => wholes(temporary.filledNumbers(length, Number.NaN)),
  findNulls: (numbers, { temporary }) => findNullNumbers(numbers, temporary),
  compare: (a, b, outcomes, { temporary }) => compare(a, b, outcomes, temporary),
  choose: (conditions, first, second, { temporary }) => chooseNumbers(conditions, first, second, temporary),
};

export const FLOATS: VectorKind<NumberVector> = { ...NUMBERS, compile: (node, compile) => compile.floats(node) };

export const TEXTS: VectorKind<Spans> = {
  compile: (node, compile) => compile.texts(node),
  nulls: constantTexts(null),
  findNulls: findNullTexts,
  compare: compareTexts,
  choose: (conditions, first, second, { temporary }) => chooseTexts(conditions, first, second, temporary),
};

/** The kind in which operands of one family of types meet. */
export function kindOf(nodes: readonly Typed[]): VectorKind<unknown> {
  const [{ type }] = nodes as [Typed];
  if (nodes.some((node) => node.type.kind === 'float')) return FLOATS;
  return type.kind === 'boolean' ? TRUTHS : isText(type) ? TEXTS : NUMBERS;
}
