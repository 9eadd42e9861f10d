import { fitsInteger, type IntegerType } from '../data-type.js';
import { Decimal, powerOfTen } from '../decimal.js';
import { Unreadable } from '../value.js';
import { numeralHint, type Separators, standardNumeral } from './numeral.js';
import { notA } from './text.js';

/** Without a limit, `1e999999999` would expand to a billion digits. */
const MAX_EXPONENT = 1000;
const EXPONENT_TOO_LARGE = new Unreadable(`has an exponent beyond ±${MAX_EXPONENT}`);
const NOT_FINITE = /^[+-]?(?:nan|inf|infinity)$/i;

/** The exact value of a standard numeral. */
export function decimalOf(numeral: string): Decimal | Unreadable {
  const marker = Math.max(numeral.indexOf('e'), numeral.indexOf('E'));
  const exponent = marker < 0 ? 0 : Number(numeral.slice(marker + 1));
  if (Math.abs(exponent) > MAX_EXPONENT) return EXPONENT_TOO_LARGE;
  const mantissa = marker < 0 ? numeral : numeral.slice(0, marker);
  const point = mantissa.indexOf('.');
  const digits = point < 0 ? mantissa : mantissa.slice(0, point) + mantissa.slice(point + 1);
  const units = BigInt(digits);
  const scale = (point < 0 ? 0 : mantissa.length - point - 1) - exponent;
  return scale >= 0 ? new Decimal(units, scale) : new Decimal(units * powerOfTen(-scale), 0);
}

function readExact(text: string, separators: Separators, expected: string): Decimal | Unreadable {
  const numeral = standardNumeral(text, separators);
  if (numeral !== undefined) return decimalOf(numeral);
  return notA(
    expected,
    text,
    NOT_FINITE.test(text) ? 'only a double can be NaN or infinite' : numeralHint(text, separators),
  );
}

export function readInteger(text: string, separators: Separators, type: IntegerType): bigint | Unreadable {
  const exact = readExact(text, separators, 'an integer');
  if (exact instanceof Unreadable) return exact;
  let value = exact.units;
  if (exact.scale > 0) {
    const one = powerOfTen(exact.scale);
    if (value % one !== 0n) return notA('an integer', text, fractionHint(text, separators));
    value /= one;
  }
  if (fitsInteger(value, type)) return value;
  const { bits, unsignedBits } = type;
  if (unsignedBits === undefined) {
    return new Unreadable(`is out of range for a ${bits}-bit integer: declare ${bits === 64 ? 'numeric' : 'bigint'}`);
  }
  return new Unreadable(
    value < 0n
      ? 'is negative, but the type is unsigned'
      : `is out of range for an unsigned ${unsignedBits}-bit integer`,
  );
}

function fractionHint(text: string, { decimal, thousands }: Separators): string {
  const mayBeGrouped = !decimal && !thousands && standardNumeral(text, { thousands: '.' }) !== undefined;
  return mayBeGrouped ? 'it has a fraction: set --thousands . if the point groups thousands' : 'it has a fraction';
}

export function readDecimal(
  text: string,
  separators: Separators,
  { precision, scale }: { readonly precision?: number; readonly scale?: number },
): Decimal | Unreadable {
  const exact = readExact(text, separators, 'a number');
  if (exact instanceof Unreadable) return exact;
  const value = scale === undefined ? exact : exact.withScale(scale);
  if (precision === undefined) return value;
  const bound = powerOfTen(precision);
  if (value.units > -bound && value.units < bound) return value;
  return new Unreadable(`is too large for numeric(${precision},${scale ?? 0}): declare a greater precision`);
}

export function readFloat(text: string, separators: Separators): number | Unreadable {
  const numeral = standardNumeral(text, separators);
  if (numeral === undefined) {
    if (!NOT_FINITE.test(text)) return notA('a number', text, numeralHint(text, separators));
    if (/nan/i.test(text)) return Number.NaN;
    return text.startsWith('-') ? Number.NEGATIVE_INFINITY : Number.POSITIVE_INFINITY;
  }
  const value = Number(numeral);
  const lost = value === 0 ? /^[+\-0.]*[1-9]/.test(numeral) : !Number.isFinite(value);
  return lost ? new Unreadable('is out of range for a double: declare numeric') : value;
}
