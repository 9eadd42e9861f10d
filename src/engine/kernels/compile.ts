import { type Spans, UNUSUAL } from '../../data/batch.js';
import { isText } from '../../expression/binding/types.js';
import type { FunctionName } from '../../expression/functions/registry.js';
import type { Typed } from '../../expression/tree.js';
import { wordsOf } from '../../wasm/arena.js';
import { kernels } from '../../wasm/heap.js';
import { readingOf } from '../records/number-reading.js';
import type { NumberVector } from '../records/number-vector.js';
import { castToNumbers, castToTexts } from './casts.js';
import { ARITHMETIC } from './functions/arithmetic.js';
import { CHOICE, compileCase } from './functions/choice.js';
import { COMPARISON } from './functions/comparison.js';
import { DATES } from './functions/dates.js';
import { LOGIC } from './functions/logic.js';
import { MATCHING } from './functions/matching.js';
import { MATH } from './functions/math.js';
import { TEXT_TO_NUMBER, TEXT_TO_TEXT, TEXT_TO_TRUTH } from './functions/text.js';
import { isPlainColumn } from './inferred.js';
import {
  type CallKernels,
  type Compiler,
  type Kernel,
  type NumberKernel,
  type TextKernel,
  type TruthKernel,
  truthOf,
  UNSURE,
  UNSURE_TEXT,
} from './kernel.js';
import { constantVectors, numbersToTruths, toFloats, truthsToNumbers, wholes } from './numbers.js';
import { constantTexts } from './texts.js';

const TRUTH_CALLS: CallKernels<Uint8Array> = { ...LOGIC, ...COMPARISON, ...MATCHING, ...TEXT_TO_TRUTH };
const NUMBER_CALLS: CallKernels<NumberVector> = { ...ARITHMETIC, ...MATH, ...DATES, ...TEXT_TO_NUMBER };

/** The parts of a condition that have no kernel are UNSURE on every row. */
export function compileTruth(node: Typed): TruthKernel {
  return kernels() ? COMPILER.truths(node) : filled(UNSURE);
}

/** Undefined for a type that has no vector. An untyped column is read as exact numbers. */
export function compileNumber(node: Typed): NumberKernel | undefined {
  if (!kernels()) return undefined;
  if (node.kind === 'column' && node.type.kind === 'untyped')
    return (records) => records.column(node.name).cells(records.layout.parseOptions).spelling('number');
  return readingOf(node.type, 0) && COMPILER.numbers(node);
}

/** Undefined unless the expression is text. */
export function compileText(node: Typed): TextKernel | undefined {
  return isText(node.type) && kernels() ? COMPILER.texts(node) : undefined;
}

const COMPILER: Compiler = {
  truths(node) {
    if (node.kind === 'constant') return filled(truthOf(node.value));
    if (node.kind !== 'column' && node.kind !== 'cast') return compound(node, TRUTH_CALLS) ?? filled(UNSURE);
    const numbers = COMPILER.numbers(node.kind === 'cast' && !isText(node.arg.type) ? node.arg : node);
    return (records) => numbersToTruths(numbers(records), records.temporary);
  },

  numbers(node) {
    if (node.kind === 'constant') {
      const vectors = constantVectors(node.value);
      return ({ length, temporary }) => vectors(length, temporary);
    }
    if (node.kind === 'column') return (records) => records.column(node.name).numbers() ?? unusual(records);
    if (node.kind === 'cast' && (node.type.kind !== 'boolean' || isText(node.arg.type)))
      return castToNumbers(node, COMPILER) ?? unusual;
    if (node.type.kind !== 'boolean') return compound(node, NUMBER_CALLS) ?? unusual;
    const truths = COMPILER.truths(node);
    return (records) => truthsToNumbers(truths(records), records.temporary);
  },

  floats(node) {
    const numbers = COMPILER.numbers(node);
    return (records) => toFloats(numbers(records), records.temporary);
  },

  texts(node) {
    if (node.kind === 'constant') return constantTexts(node.value as string | null);
    if (isPlainColumn(node)) return (records) => records.column(node.name).spans();
    if (node.kind === 'column') return constrained(node.name);
    return (
      (node.kind === 'cast' ? castToTexts(node, COMPILER) : compound(node, TEXT_TO_TEXT)) ?? constantTexts(undefined)
    );
  },
};

/** A CASE or a call. A choice gives the kind of vector that its type has, which is the kind that was asked for. */
function compound<Vector>(node: Typed, calls: CallKernels<Vector>): Kernel<Vector> | undefined {
  if (node.kind === 'case') return compileCase(node, COMPILER) as Kernel<Vector>;
  if (node.kind !== 'call') return undefined;
  const name = node.name as FunctionName;
  return (calls[name] ?? (CHOICE as CallKernels<Vector>)[name])?.(node, COMPILER);
}

function filled(truth: number): TruthKernel {
  return ({ temporary, length }) => temporary.filledBytes(length, truth);
}

const unusual: NumberKernel = ({ temporary, length }) => wholes(temporary.filledNumbers(length, UNUSUAL));

/** The value of such a column may differ from its text, as a UUID in capitals does. */
function constrained(name: string): Kernel<Spans> {
  return (records) => {
    const column = records.column(name);
    const doubtful = column.doubtfulRows();
    if (doubtful.length === 0) return column.spans();
    const { bytes, ends } = column.spans();
    const starts = wordsOf(records.temporary.copy(column.spans().starts));
    for (const row of doubtful) starts[row] = UNSURE_TEXT;
    return { bytes, starts, ends };
  };
}
