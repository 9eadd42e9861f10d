import { UNUSUAL } from '../../data/batch.js';
import type { Value } from '../../data/value.js';
import type { Typed } from '../../expression/tree.js';
import { kernels } from '../../wasm/heap.js';
import { compileComparison } from './comparison-kernel.js';
import { FALSE, NULL, TRUE, type TruthKernel, UNSURE, writing } from './kernel.js';
import { compileNumber } from './number-kernel.js';

type Logic = (a: number, b: number) => number;

const unlessUnsure =
  (logic: Logic): Logic =>
  (a, b) =>
    a === UNSURE || b === UNSURE ? UNSURE : logic(a, b);

/** The left operand settles AND and OR where it can, as it does in the exact evaluator. */
const connective =
  (decisive: number): Logic =>
  (a, b) =>
    a === decisive ? a : unlessUnsure(() => (b === decisive ? b : a === NULL ? a : b))(a, b);

const BINARY: Readonly<Record<string, Logic>> = {
  and: connective(FALSE),
  or: connective(TRUE),
  coalesce: (a, b) => (a === NULL ? b : a),
  is_distinct: unlessUnsure((a, b) => +(a !== b)),
  '=': unlessUnsure((a, b) => (a === NULL || b === NULL ? NULL : +(a === b))),
  '<>': unlessUnsure((a, b) => (a === NULL || b === NULL ? NULL : +(a !== b))),
};

const UNARY: Readonly<Record<string, readonly number[]>> = {
  not: [TRUE, FALSE, NULL, UNSURE],
  is_null: [FALSE, FALSE, TRUE, UNSURE],
};

export function truthOf(value: Value): number {
  return value === null ? NULL : +(value === true);
}

/** The parts of a condition that have no kernel are UNSURE on every row. */
export function compileTruth(node: Typed): TruthKernel {
  return (kernels() && kernelOf(node)) ?? filled(UNSURE);
}

function kernelOf(node: Typed): TruthKernel | undefined {
  if (node.kind === 'constant') return filled(truthOf(node.value));
  if (node.kind === 'case') {
    return node.branches.reduceRight(
      (otherwise, { when, result }) => choice(compileTruth(when), compileTruth(result), otherwise),
      compileTruth(node.otherwise),
    );
  }
  if (node.kind !== 'call') return flags(node);
  const logical = node.args.every(({ type }) => type.kind === 'boolean');
  const [unary, binary] = [UNARY[node.name], BINARY[node.name]];
  if (logical && unary) return translated(compileTruth(node.args[0]!), unary);

  if (logical && binary) return folded(node.args.map(compileTruth), binary);
  return compileComparison(node.name, node.args);
}

function filled(truth: number): TruthKernel {
  return ({ temporary, length }) => temporary.filledBytes(length, truth);
}

function flags(node: Typed): TruthKernel | undefined {
  const numbers = compileNumber(node);
  if (numbers === undefined) return undefined;
  return writing((records, out) => {
    const { values } = numbers(records);
    for (let row = 0; row < records.length; row++) {
      out[row] = values[row]! < UNUSUAL ? values[row]! : values[row] === UNUSUAL ? UNSURE : NULL;
    }
  });
}

/** The outcome for each pair of truths, as `combineTruths` takes them. */
function outcomesOf(logic: Logic): number {
  let outcomes = 0;
  for (let pair = 0; pair < 16; pair++) outcomes |= logic(pair >> 2, pair & 3) << (2 * pair);
  return outcomes;
}

function translated(kernel: TruthKernel, translation: readonly number[]): TruthKernel {
  const outcomes = outcomesOf((truth) => translation[truth]!);
  return (records) => {
    const truths = kernel(records);
    kernels()!.combineTruths(truths.byteOffset, truths.byteOffset, outcomes, records.length, truths.byteOffset);
    return truths;
  };
}

function folded([first, ...rest]: readonly TruthKernel[], logic: Logic): TruthKernel {
  const outcomes = outcomesOf(logic);
  return (records) => {
    const truths = first!(records);
    for (const kernel of rest) {
      kernels()!.combineTruths(
        truths.byteOffset,
        kernel(records).byteOffset,
        outcomes,
        records.length,
        truths.byteOffset,
      );
    }
    return truths;
  };
}

function choice(when: TruthKernel, result: TruthKernel, otherwise: TruthKernel): TruthKernel {
  return writing((records, out) => {
    const [chosen, a, b] = [when(records), result(records), otherwise(records)];
    for (let row = 0; row < records.length; row++) {
      out[row] = chosen[row] === TRUE ? a[row]! : chosen[row] === UNSURE ? UNSURE : b[row]!;
    }
  });
}
