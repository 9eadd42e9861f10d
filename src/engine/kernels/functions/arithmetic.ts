import type { Moment } from '../../../data/value.js';
import { isNumber } from '../../../expression/binding/types.js';
import type { Call } from '../../../expression/functions/definition.js';
import type { Typed } from '../../../expression/tree.js';
import type { ArithmeticOperator } from '../../../expression/values/arithmetic.js';
import type { NumberVector } from '../../records/number-vector.js';
import type { Records } from '../../records/records.js';
import { calculate } from '../calculate.js';
import { Calendar, DAY } from '../calendar.js';
import { type CellPair, compileCells, daysIn, numbersInTurn } from '../inferred.js';
import { addIntervals, compileIntervals, isElapsed, lengthsOf, negate } from '../intervals.js';
import type { CallKernels, Compiler, NumberKernel } from '../kernel.js';
import { wholes } from '../numbers.js';

function arithmetic(call: Call, compile: Compiler): NumberKernel | undefined {
  const { type, args } = call;
  if (args.every((arg) => arg.type.kind === 'untyped')) return undeclaredSum(call, compile);
  if (type.kind === 'interval' && !isElapsed(call)) {
    const intervals = compileIntervals(call, compile);
    return (records) => wholes(lengthsOf(intervals(records), new Calendar(records)));
  }
  if (!args.every((arg) => isNumber(arg.type))) return momentSum(call, compile);
  const kind = type.kind as 'integer' | 'decimal' | 'float';
  const operands = args.map(kind === 'float' ? compile.floats : compile.numbers);
  const zeros: NumberKernel = ({ length, temporary }) => wholes(temporary.filledNumbers(length, 0));
  const [left, right] = call.name === 'negate' ? [zeros, operands[0]!] : operands;
  const operator = call.name === 'negate' ? '-' : (call.name as ArithmeticOperator);
  return (records) => calculate(operator, kind, left!(records), right!(records), records.temporary);
}

/** The sum of two numbers, or the days or the time between two dates. */
function undeclaredSum({ name, type, args }: Call, compile: Compiler): NumberKernel | undefined {
  const operator = name as '+' | '-';
  const elapsed =
    (kind: 'timestamp' | 'instant') =>
    ([a, b]: CellPair, { temporary }: Records): NumberVector =>
      calculate('-', 'integer', a.spelling(kind), b.spelling(kind), temporary);
  const numbers = ([a, b]: CellPair, { temporary }: Records): NumberVector =>
    calculate(operator, 'decimal', a.spelling('number'), b.spelling('number'), temporary);
  const days = ([a, b]: CellPair, records: Records): NumberVector =>
    calculate('-', 'integer', daysIn(a, records), daysIn(b, records), records.temporary);
  const isElapsedTime = type.kind === 'interval' && operator === '-';
  if (type.kind !== 'decimal' && !isElapsedTime) return undefined;
  const inTurn = numbersInTurn(
    isElapsedTime ? [elapsed('timestamp'), elapsed('instant')] : operator === '-' ? [numbers, days] : [numbers],
  );
  const [left, right] = args.map((arg) => compileCells(arg, compile));
  return (records) => inTurn([left!(records), right!(records)], records);
}

/** A date, timestamp or time of day with an interval, a count of days, or another such value. */
function momentSum({ name, type, args }: Call, compile: Compiler): NumberKernel {
  const isAmount = ({ type: { kind } }: Typed): boolean => kind === 'interval' || kind === 'integer';
  const [start, other] = (isAmount(args[0]!) ? args.toReversed() : args) as [Typed, Typed];
  const moments = compile.numbers(start);
  if (other.type.kind === 'interval') {
    const intervals = compileIntervals(other, compile);
    return (records) => {
      const amounts = name === '-' ? negate(intervals(records), records) : intervals(records);
      return wholes(addIntervals(moments(records).values, start.type.kind as Moment['kind'], amounts, records));
    };
  }
  const others = compile.numbers(other);
  return (records) => {
    const calendar = new Calendar(records);
    const [a, b] = [moments(records), others(records)];
    if (type.kind === 'interval') return calculate('-', 'integer', a, b, records.temporary);
    if (type.kind === 'integer')
      return wholes(calendar.minus(calendar.count(a.values, DAY), calendar.count(b.values, DAY)));
    const amounts = other.type.kind === 'integer' ? calendar.times(b.values, name === '-' ? -DAY : DAY) : b.values;
    return wholes(calendar.plus(a.values, amounts));
  };
}

export const ARITHMETIC: CallKernels<NumberVector> = {
  '+': arithmetic,
  '-': arithmetic,
  '*': arithmetic,
  '/': arithmetic,
  '%': arithmetic,
  negate: arithmetic,
};
