import { BIGINT, type DataType, DECIMAL, FLOAT, INTEGER } from '../../data/data-type.js';
import { Decimal } from '../../data/decimal.js';
import { isExact, isNumber } from '../../expression/binding/types.js';
import { type CallRenderer, cast, type Fallible, type Operand, type SqlTarget } from '../operand.js';
import { convert, renderCast } from '../render-cast.js';
import { shiftTime } from './dates.js';

const INTEGER_DIGITS = { 8: 3, 16: 5, 32: 10, 64: 19 };
const BIGINT_DIGITS = 18;

/** The most digits that an exact operand can have. */
function digitsOf({ type, constant }: Operand): number {
  if (typeof constant === 'bigint' || constant instanceof Decimal) return `${constant}`.replaceAll(/\D/g, '').length;
  if (type.kind === 'integer' && type.bits !== undefined) return INTEGER_DIGITS[type.bits];
  return (type.kind === 'decimal' && type.precision) || Number.POSITIVE_INFINITY;
}

/** Casts the left operand to a type that holds a result of this many digits, so that the database does not overflow. */
function widened(left: Operand, digits: number, type: DataType, target: SqlTarget): string {
  if (type.kind === 'float') return convert(left, type, target);
  if (type.kind === 'integer') return cast(left.sql, digits > BIGINT_DIGITS ? INTEGER : { ...type, bits: 64 }, target);
  const { narrowDigits } = target.dialect.can;
  if (narrowDigits === undefined || digits <= narrowDigits) return left.sql;
  // No wider than needed: a value that is combined with a decimal of the greatest precision is rounded to its scale.
  const precision = narrowDigits + 1;
  const scale = left.type.kind === 'decimal' ? left.type.scale : 0;
  if (scale !== undefined && digitsOf(left) <= precision)
    return cast(left.sql, { kind: 'decimal', precision, scale }, target);
  return `(${left.sql} + ${cast('0', { kind: 'decimal', precision, scale: 0 }, target)})`;
}

function sum(operator: '+' | '-'): CallRenderer {
  return (args, target, type) => {
    const [left, right] = args as [Operand, Operand];
    if (left.type.kind === 'untyped') return untypedSum(operator, args, target);
    if (!isNumber(left.type) || !isNumber(right.type)) return shiftTime(operator, left, right, type, target);
    // Rules add 0 to ask for a number. It can't overflow, and a wider type would be slower to sort.
    if (right.constant === 0n && isExact(left.type)) return left.sql;
    const digits = Math.max(digitsOf(left), digitsOf(right)) + 1;
    return `(${widened(left, digits, type, target)} ${operator} ${right.sql})`;
  };
}

function untypedSum(operator: string, args: readonly Operand[], target: SqlTarget): Fallible {
  const read = args.map((arg) =>
    target.withoutCatalog ? { ...arg, faults: [] } : (renderCast(arg, DECIMAL, target) as Fallible),
  );
  return { sql: `(${read.map(({ sql }) => sql).join(` ${operator} `)})`, faults: read.flatMap(({ faults }) => faults) };
}

function division(write: (left: Operand, divisor: string, type: DataType, target: SqlTarget) => string): CallRenderer {
  return (args, target, type) => {
    const [left, right] = args as [Operand, Operand];
    if (right.constant !== undefined && Number(`${right.constant}`) !== 0) return write(left, right.sql, type, target);
    const fault = { when: `(${right.sql} = 0 AND ${left.sql} IS NOT NULL)`, reason: "'division by zero'" };
    return { sql: write(left, `NULLIF(${right.sql}, 0)`, type, target), faults: [fault] };
  };
}

export const ARITHMETIC_CALLS = {
  '+': sum('+'),
  '-': sum('-'),
  '*'(args, target, type) {
    const [left, right] = args as [Operand, Operand];
    if (type.kind !== 'interval')
      return `(${widened(left, digitsOf(left) + digitsOf(right), type, target)} * ${right.sql})`;
    const [interval, factor] = left.type.kind === 'interval' ? [left, right] : [right, left];
    if (factor.type.kind === 'integer') return `(${interval.sql} * ${cast(factor.sql, BIGINT, target)})`;
    return target.dialect.scaleInterval(interval.sql, '*', factor.sql);
  },
  '/': division((left, divisor, type, target) => {
    if (type.kind === 'integer') return target.dialect.divideIntegers(left.sql, divisor);
    if (type.kind === 'decimal') return target.dialect.divideDecimals(left.sql, divisor);
    if (type.kind === 'interval') return target.dialect.scaleInterval(left.sql, '/', divisor);
    return `(${convert(left, FLOAT, target)} / ${divisor})`;
  }),
  '%': division((left, divisor, type, target) => {
    if (type.kind !== 'float') return target.dialect.remainder(left.sql, divisor);
    // PostgreSQL and BigQuery have no remainder of floats.
    const float = convert(left, FLOAT, target);
    return `(${float} - ${divisor} * ${target.dialect.truncateFloat(`(${float} / ${divisor})`)})`;
  }),
  negate: ([value], target, type) =>
    `(- ${type.kind === 'integer' ? widened(value!, digitsOf(value!), type, target) : value!.sql})`,
} satisfies Record<string, CallRenderer>;
