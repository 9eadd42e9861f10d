import { UNUSUAL } from '../../../data/batch.js';
import type { Value } from '../../../data/value.js';
import { hasInferredFallback } from '../../../expression/functions/comparison.js';
import type { Call } from '../../../expression/functions/definition.js';
import type { Typed } from '../../../expression/tree.js';
import { calculate } from '../calculate.js';
import { compileCells, daysIn, inferredOrdering, truthsInTurn } from '../inferred.js';
import {
  type CallKernels,
  type Compiler,
  constantOf,
  FALSE,
  NULL,
  type NumberKernel,
  TRUE,
  type TruthKernel,
  UNSURE,
  writing,
} from '../kernel.js';
import { compare, constantNumber, constantVectors } from '../numbers.js';
import { combineTruths, EQUAL, GREATER, LESS, negateTruths, OR, type Outcomes, truthTable } from '../truths.js';
import { FLOATS, kindOf, NUMBERS, TEXTS } from '../vector-kinds.js';
import { findTexts } from './matching.js';

const UNEQUAL: Outcomes = [TRUE, FALSE, TRUE];

function comparison(outcomes: Outcomes): (call: Call, compile: Compiler) => TruthKernel {
  return (call, compile) => {
    const asBound = compareOperands(call.args as [Typed, Typed], outcomes, compile);
    const [left, right] = hasInferredFallback(call) ? call.args.map((arg) => asDays(arg, compile)) : [];
    if (!left || !right) return asBound;
    const inTurn = truthsInTurn<undefined>([
      (_, records) => compare(left(records), right(records), outcomes, records.temporary),
      (_, records) => asBound(records),
    ]);
    return (records) => inTurn(undefined, records);
  };
}

function compareOperands(args: readonly [Typed, Typed], outcomes: Outcomes, compile: Compiler): TruthKernel {
  const [a, b] = args;
  const [less, equal, greater] = outcomes;
  const [kind, fixed] = [kindOf(args), constantOf(b)];
  if (less !== greater && a.type.kind === 'untyped') {
    const [left, right, order] = [compileCells(a, compile), compileCells(b, compile), inferredOrdering(outcomes)];
    return (records) => order([left(records), right(records)], records);
  }
  if (less === greater && typeof fixed === 'string') {
    const isEqual = findTexts(a, [fixed], FALSE, compile);
    return equal === TRUE ? isEqual : (records) => negateTruths(isEqual(records), records.temporary);
  }
  const left = kind.compile(a, compile);
  const isShort = fixed !== undefined && (kind === NUMBERS || (kind === FLOATS && b.type.kind === 'float'));
  const constants = isShort ? constantVectors(fixed, true) : undefined;
  const right = constants ? undefined : kind.compile(b, compile);
  return (records) =>
    kind.compare(left(records), right?.(records) ?? constants!(records.length, records.temporary), outcomes, records);
}

/** In `ordered + 3 <= shipped`, undeclared columns may be dates. This reads `shipped` and `ordered + 3` as days. */
function asDays(node: Typed, compile: Compiler): NumberKernel | undefined {
  if (node.kind === 'cast' && node.implicit && node.type.kind === 'decimal' && node.arg.type.kind === 'untyped') {
    const cells = compileCells(node.arg, compile);
    return (records) => daysIn(cells(records), records);
  }
  if (node.kind !== 'call' || node.args[1]?.type.kind !== 'integer') return undefined;
  const [days, amounts] = [asDays(node.args[0]!, compile), compile.numbers(node.args[1])];
  const operator = node.name as '+' | '-';
  // So many days could leave the calendar, which is an error.
  if (!days || Math.abs(Number(constantOf(node.args[1]) ?? UNUSUAL)) > 1e6) return undefined;
  return (records) => calculate(operator, 'integer', days(records), amounts(records), records.temporary);
}

function isAmong({ args }: Call, compile: Compiler): TruthKernel {
  const [value, ...items] = args as [Typed, ...Typed[]];
  const kind = kindOf(args);
  const constants = items.map(constantOf).filter((item) => item !== undefined);
  const isListed = constants.length === items.length && kindOf([value]) === kind;
  const members = constants.filter((item) => item !== null);
  const absent = members.length < constants.length ? NULL : FALSE;
  if (isListed && kind === TEXTS) return findTexts(value, members as string[], absent, compile);
  if (isListed && (kind === NUMBERS || kind === FLOATS)) return findNumbers(compile.numbers(value), members, absent);
  const [tested, ...others] = args.map((arg) => kind.compile(arg, compile));
  return (records) => {
    const vector = tested!(records);
    return others
      .map((other) => kind.compare(vector, other(records), EQUAL, records))
      .reduce((truths, next) => combineTruths(truths, next, OR, records.temporary));
  };
}

/** A member that a vector's scale can't hold equals none of its values. */
function findNumbers(numbers: NumberKernel, members: readonly Value[], absent: number): TruthKernel {
  const byScale: Float64Array[] = [];
  return writing((records, out, wasm) => {
    const { values, scale } = numbers(records);
    byScale[scale] ??= Float64Array.from(members, (member) => constantNumber(member, scale)).sort();
    const sorted = records.temporary.addressOf(byScale[scale]);
    wasm.findAmong(values.byteOffset, sorted, members.length, absent, out.length, out.byteOffset);
  });
}

/** Where either operand is NULL, their comparison is too, and whether both are decides. */
const UNLESS_NULL = truthTable((differ, oneIsNull) => (differ === NULL ? oneIsNull : differ));
const JUST_ONE = truthTable((a, b) => (a === UNSURE || b === UNSURE ? UNSURE : +(a !== b)));

function isDistinct({ args }: Call, compile: Compiler): TruthKernel {
  const kind = kindOf(args);
  const [left, right] = args.map((arg) => kind.compile(arg, compile));
  return (records) => {
    const [a, b] = [left!(records), right!(records)];
    const oneIsNull = combineTruths(
      kind.findNulls(a, records),
      kind.findNulls(b, records),
      JUST_ONE,
      records.temporary,
    );
    return combineTruths(kind.compare(a, b, UNEQUAL, records), oneIsNull, UNLESS_NULL, records.temporary);
  };
}

export const COMPARISON: CallKernels<Uint8Array> = {
  '=': comparison(EQUAL),
  '<>': comparison(UNEQUAL),
  '<': comparison(LESS),
  '<=': comparison([TRUE, TRUE, FALSE]),
  '>': comparison(GREATER),
  '>=': comparison([FALSE, TRUE, TRUE]),
  in: isAmong,
  is_distinct: isDistinct,
};
