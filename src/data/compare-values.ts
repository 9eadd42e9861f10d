import { Decimal } from './decimal.js';
import { decimalOf } from './parse/number.js';
import { Interval, MICROS_PER_DAY, Moment, type Value } from './value.js';

/**
 * Orders two non-null values of comparable kinds as PostgreSQL does: text by code point, an exact number beside a
 * float as a float, and NaN equal to itself and above every number.
 */
export function compareValues(a: Value, b: Value): number {
  if (typeof a === 'string' && typeof b === 'string') return compareText(a, b);
  if (typeof a === 'bigint' && typeof b === 'bigint') return order(a, b);
  if (isNumber(a) && isNumber(b)) return compareNumbers(a, b);
  if (a instanceof Moment && b instanceof Moment) return order(a.micros, b.micros);
  if (a instanceof Interval && b instanceof Interval) return order(lengthOf(a), lengthOf(b));
  if (typeof a === 'boolean' && typeof b === 'boolean') return Number(a) - Number(b);
  throw new TypeError('Values of different kinds have no order.');
}

/** Text that is equal exactly when the values are: 1 is 1.0, and a date is its midnight. */
export function valueKey(value: Value): string {
  if (typeof value === 'string') return `'${value}`;
  if (value instanceof Moment) return `${value.kind === 'time' ? ':' : '@'}${value.micros}`;
  if (value instanceof Interval) return `~${lengthOf(value)}`;
  if (value instanceof Decimal) return withoutTrailingZeros(value);
  const text = String(value);
  return typeof value === 'number' && text.includes('e') ? decimalOf(text).toString() : text;
}

function withoutTrailingZeros(value: Decimal): string {
  const text = value.toString();
  if (value.scale === 0) return text;
  let end = text.length;
  while (text[end - 1] === '0') end--;
  return text.slice(0, text[end - 1] === '.' ? end - 1 : end);
}

function order<T extends bigint | number>(a: T, b: T): number {
  if (a === b) return 0;
  return a < b ? -1 : 1;
}

function isNumber(value: Value): value is bigint | number | Decimal {
  return typeof value === 'bigint' || typeof value === 'number' || value instanceof Decimal;
}

function compareNumbers(a: bigint | number | Decimal, b: bigint | number | Decimal): number {
  if (typeof a === 'number' || typeof b === 'number') {
    const [x, y] = [Number(a), Number(b)];
    return Number.isNaN(x) || Number.isNaN(y) ? Number(Number.isNaN(x)) - Number(Number.isNaN(y)) : order(x, y);
  }
  const x = typeof a === 'bigint' ? new Decimal(a, 0) : a;
  const y = typeof b === 'bigint' ? new Decimal(b, 0) : b;
  const scale = Math.max(x.scale, y.scale);
  return order(x.withScale(scale).units, y.withScale(scale).units);
}

/** `<` orders by UTF-16 unit, which puts an emoji before U+FFFD. */
function compareText(a: string, b: string): number {
  if (a === b) return 0;
  let at = 0;
  while (a.charCodeAt(at) === b.charCodeAt(at)) at++;
  return order(a.codePointAt(at) ?? -1, b.codePointAt(at) ?? -1);
}

function lengthOf({ months, days, micros }: Interval): bigint {
  return BigInt(months * 30 + days) * MICROS_PER_DAY + micros;
}
