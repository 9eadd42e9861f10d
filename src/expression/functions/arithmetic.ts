import { type DataType, DECIMAL, INTEGER } from '../../data/data-type.js';
import { TestError } from '../../data/errors.js';
import { describeType } from '../../data/type-names.js';
import { Interval, Moment } from '../../data/value.js';
import { cast, coerceUntyped, describeOperand, numberArgument, unifyTypes } from '../binding/coerce.js';
import { INTERVAL, isDateLike, isNumber, TIMESTAMP, unsized, wider } from '../binding/types.js';
import { type Clock, RowFault, type Typed } from '../tree.js';
import { addValues, calculate, negate } from '../values/arithmetic.js';
import { castValue } from '../values/cast.js';
import { categoryOf, inferForArithmetic, type NonNullValue } from '../values/comparing.js';
import { negateInterval, scaleInterval } from '../values/moments.js';
import { isNumeric, type Numeric, toFloat } from '../values/numbers.js';
import { type FunctionDefinition, type Resolution, strict } from './definition.js';

function mismatch(operator: string, [a, b]: readonly Typed[]): TestError {
  return new TestError(`Can't compute ${describeOperand(a!)} ${operator} ${describeOperand(b!)}. Cast one of them.`);
}

function resolveNumbers(given: readonly Typed[], clock: Clock, operator: string): Resolution {
  const undeclared = given.every(({ type }) => type.kind === 'untyped');
  if (!given.every(({ type }) => isNumber(type) || type.kind === 'untyped')) throw mismatch(operator, given);
  return unifyTypes(undeclared ? given.map((arg) => coerceUntyped(arg, DECIMAL, clock)) : given, clock);
}

/** Picks a type for an untyped operand that is added to or subtracted from a date, time or interval. */
function partner(node: Typed, other: DataType, operator: string, clock: Clock): Typed {
  if (node.type.kind !== 'untyped') return node;
  if (other.kind === 'interval') return coerceUntyped(node, node.kind === 'constant' ? INTERVAL : TIMESTAMP, clock);
  if (other.kind === 'date') return cast(node, operator === '+' ? INTEGER : other, clock, true);
  return coerceUntyped(node, operator === '+' ? INTERVAL : other, clock);
}

function shiftedType(start: DataType, amount: DataType): DataType | undefined {
  if (start.kind === 'date' && amount.kind === 'integer') return start;
  if (start.kind === 'date' && amount.kind === 'interval') return TIMESTAMP;
  const shifts = isDateLike(start) || start.kind === 'time' || start.kind === 'interval';
  return shifts && amount.kind === 'interval' ? start : undefined;
}

function resolveSum(given: readonly Typed[], clock: Clock, operator: string): Resolution {
  const [left, right] = given as [Typed, Typed];
  if (given.every(({ kind, type }) => type.kind === 'untyped' && kind !== 'constant'))
    return { args: given, type: DECIMAL };
  if (given.every(({ type }) => isNumber(type) || type.kind === 'untyped'))
    return resolveNumbers(given, clock, operator);
  if (given.some(({ type }) => type.kind === 'text' || type.kind === 'boolean')) throw mismatch(operator, given);
  const [a, b] = [partner(left, right.type, operator, clock), partner(right, left.type, operator, clock)];
  const shifted = shiftedType(a.type, b.type) ?? (operator === '+' ? shiftedType(b.type, a.type) : undefined);
  if (shifted) return { args: [a, b], type: shifted };
  if (operator === '+' && [a.type.kind, b.type.kind].sort().join() === 'date,time')
    return { args: [a, b], type: TIMESTAMP };
  if (operator === '+' || !wider(a.type, b.type)) throw mismatch(operator, given);
  const { args, type } = unifyTypes([a, b], clock);
  return { args, type: type.kind === 'date' ? INTEGER : INTERVAL };
}

function sum(operator: '+' | '-'): FunctionDefinition {
  return {
    arity: [2, 2],
    resolve: resolveSum,
    compile: strict(
      ([a, b]: [NonNullValue, NonNullValue], { clock, parseOptions }, { type }) => {
        if (typeof a !== 'string' || typeof b !== 'string') return addValues(operator, a, b, clock.timezone);
        const result = addValues(
          operator,
          inferForArithmetic(a, parseOptions),
          inferForArithmetic(b, parseOptions),
          clock.timezone,
        );
        if (
          type.kind === 'interval' &&
          typeof result === 'bigint' &&
          inferForArithmetic(a, parseOptions) instanceof Moment
        ) {
          return new Interval(0, Number(result), 0n);
        }
        const fits = isNumeric(result)
          ? isNumber(type)
          : result instanceof Moment
            ? isDateLike(type)
            : type.kind === 'interval';
        if (!fits)
          throw new RowFault(
            `the result is ${categoryOf(result)}, not ${describeType(type)}; declare the columns' data_type`,
          );
        return castValue(result, type, parseOptions);
      },
      { parses: true },
    ),
  };
}

function product(operator: '*' | '/' | '%'): FunctionDefinition {
  return {
    arity: [2, 2],
    resolve(given, clock) {
      const index = given.findIndex(({ type }) => type.kind === 'interval');
      const scalesInterval = operator === '*' ? index >= 0 : operator === '/' && index === 0;
      if (!scalesInterval) return resolveNumbers(given, clock, operator);
      return {
        args: [given[index]!, numberArgument(given[1 - index]!, `An interval's ${operator}`, clock)],
        type: INTERVAL,
      };
    },
    compile: strict(([a, b]: [Numeric | Interval, Numeric]) =>
      a instanceof Interval
        ? scaleInterval(a, (part) => toFloat(calculate(operator, part, b)))
        : calculate(operator, a, b),
    ),
  };
}

export const ARITHMETIC = {
  '+': sum('+'),
  '-': sum('-'),
  '*': product('*'),
  '/': product('/'),
  '%': product('%'),
  negate: {
    arity: [1, 1],
    resolve([given], clock) {
      const arg = given!.type.kind === 'interval' ? given! : numberArgument(given!, 'A minus sign', clock);
      return { args: [arg], type: unsized(arg.type) };
    },
    compile: strict(([value]: [Numeric | Interval]) =>
      value instanceof Interval ? negateInterval(value) : negate(value),
    ),
  },
} satisfies Record<string, FunctionDefinition>;
