import { Decimal } from '../../data/decimal.js';
import { Interval, isInfinite, MICROS_PER_DAY, Moment } from '../../data/value.js';
import { RowFault } from '../tree.js';
import { categoryOf, type NonNullValue, quoted } from './comparing.js';
import { addInterval, convertMoment, finiteMicros, momentAtLocal, negateInterval } from './moments.js';
import { aligned, divideDecimals, isNumeric, type Numeric, nonZero, toDecimal, toFloat } from './numbers.js';

export type ArithmeticOperator = '+' | '-' | '*' | '/' | '%';

interface Operation {
  integers(a: bigint, b: bigint): bigint;
  floats(a: number, b: number): number;
  /** If absent, both decimals are brought to one scale and the integer operation is used. */
  decimals?(a: Decimal, b: Decimal): Decimal;
}

const OPERATIONS: Readonly<Record<ArithmeticOperator, Operation>> = {
  '+': { integers: (a, b) => a + b, floats: (a, b) => a + b },
  '-': { integers: (a, b) => a - b, floats: (a, b) => a - b },
  '*': {
    integers: (a, b) => a * b,
    floats: (a, b) => a * b,
    decimals: (a, b) => new Decimal(a.units * b.units, a.scale + b.scale),
  },
  '/': { integers: (a, b) => a / nonZero(b), floats: (a, b) => a / nonZero(b), decimals: divideDecimals },
  '%': { integers: (a, b) => a % nonZero(b), floats: (a, b) => a % nonZero(b) },
};

/** Works in the wider of the two kinds: integer, then decimal, then float. */
export function calculate(operator: ArithmeticOperator, a: Numeric, b: Numeric): Numeric {
  const { integers, floats, decimals } = OPERATIONS[operator];
  if (typeof a === 'bigint' && typeof b === 'bigint') return integers(a, b);
  if (typeof a !== 'number' && typeof b !== 'number') {
    return decimals ? decimals(toDecimal(a), toDecimal(b)) : aligned(toDecimal(a), toDecimal(b), integers);
  }
  const [x, y] = [toFloat(a), toFloat(b)];
  const result = floats(x, y);
  if (!Number.isFinite(result) && Number.isFinite(x) && Number.isFinite(y)) {
    throw new RowFault('the result is too large for a float');
  }
  const underflows = result === 0 && x !== 0 && y !== 0 && Number.isFinite(y) && (operator === '*' || operator === '/');
  if (underflows) throw new RowFault('the result is too small for a float');
  return result;
}

export function negate(value: Numeric): Numeric {
  return typeof value === 'object' ? new Decimal(-value.units, value.scale) : -value;
}

/** `+` and `-` over numbers, dates, times and intervals. */
export function addValues(operator: '+' | '-', a: NonNullValue, b: NonNullValue, timezone: string): NonNullValue {
  if (isNumeric(a) && isNumeric(b)) return calculate(operator, a, b);
  const result = operator === '+' ? (plus(a, b, timezone) ?? plus(b, a, timezone)) : minus(a, b, timezone);
  if (result !== undefined) return result;
  const text = [a, b].find((value) => typeof value === 'string');
  throw new RowFault(
    text === undefined
      ? `${categoryOf(a)} ${operator} ${categoryOf(b)} has no meaning`
      : `${quoted(text)} is not a number or a date`,
  );
}

function plus(a: NonNullValue, b: NonNullValue, timezone: string): NonNullValue | undefined {
  if (a instanceof Interval && b instanceof Interval) {
    return new Interval(a.months + b.months, a.days + b.days, a.micros + b.micros);
  }
  if (!(a instanceof Moment)) return undefined;
  if (b instanceof Interval) return addInterval(a, b, timezone);
  if (a.kind !== 'date') return undefined;
  if (typeof b === 'bigint') return isInfinite(a) ? a : momentAtLocal('date', a.micros + b * MICROS_PER_DAY, timezone);
  if (!(b instanceof Moment && b.kind === 'time')) return undefined;
  return new Moment('timestamp', isInfinite(a) ? a.micros : a.micros + b.micros);
}

function minus(a: NonNullValue, b: NonNullValue, timezone: string): NonNullValue | undefined {
  if (b instanceof Interval) return plus(a, negateInterval(b), timezone);
  if (typeof b === 'bigint') return plus(a, -b, timezone);
  if (!(a instanceof Moment && b instanceof Moment) || categoryOf(a) !== categoryOf(b)) return undefined;
  const kind = a.kind === 'instant' ? a.kind : b.kind === 'instant' ? b.kind : 'timestamp';
  const elapsed = finiteMicros(convertMoment(a, kind, timezone)) - finiteMicros(convertMoment(b, kind, timezone));
  const days = elapsed / MICROS_PER_DAY;
  return a.kind === 'date' && b.kind === 'date' ? days : new Interval(0, Number(days), elapsed % MICROS_PER_DAY);
}
