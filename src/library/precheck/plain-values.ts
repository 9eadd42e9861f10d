// The precheck computes with plain values, which need no allocation. Text and booleans are themselves. An exact number is
// the double that prints as it, so such doubles compare as their decimals do. A date or a time is its microseconds, and
// an interval its length in them. NaN stands for a value that has no plain form.
import { daysFromCivil, daysInMonth } from '../../data/calendar.js';
import { compareValues } from '../../data/compare-values.js';
import { Decimal } from '../../data/decimal.js';
import { decimalOf } from '../../data/parse/number.js';
import { localOffset, type Offsets } from '../../data/time-zone.js';
import { Interval, MICROS_PER_DAY, type Value } from '../../data/value.js';
import { toNumber } from '../../engine/records/number-reading.js';
import { toFloat } from '../../expression/values/numbers.js';

export type Plain = string | number | boolean | null;

export const DAY = 86_400e6;

/** A decimal of up to 15 digits is the one that its double prints. */
export const FAITHFUL_UNITS = 1e15;

export function toPlain(value: Value): Plain {
  if (value === null || typeof value === 'string' || typeof value === 'boolean') return value;
  if (value instanceof Interval) return toPlain(BigInt(value.months * 30 + value.days) * MICROS_PER_DAY + value.micros);
  const number = value instanceof Decimal ? toFloat(value) : toNumber(value, 0);
  if (!Number.isFinite(number)) return Number.NaN;
  if (!(value instanceof Decimal) || (Math.abs(Number(value.units)) < FAITHFUL_UNITS && value.scale < 23))
    return number;
  return compareValues(decimalOf(String(number)) as Decimal, value) === 0 ? number : Number.NaN;
}

export function safe(whole: number): number {
  return Number.isSafeInteger(whole) ? whole : Number.NaN;
}

/** A power of ten that makes the decimal whole. */
function factorOf(decimal: number): number {
  if (Number.isInteger(decimal)) return 1;
  for (let factor = 100; factor <= 1e10; factor *= 100) {
    const units = Math.round(decimal * factor);
    if (units / factor === decimal) return Math.abs(units) < FAITHFUL_UNITS ? factor : Number.NaN;
  }
  return Number.NaN;
}

function decimalFrom(units: number, factor: number): number {
  return Math.abs(units) < FAITHFUL_UNITS ? units / factor : Number.NaN;
}

function unitsOf(decimal: number, factor: number): number {
  return decimalFrom(Math.round(decimal * factor), 1);
}

export function addDecimals(a: number, b: number): number {
  const factor = Math.max(factorOf(a), factorOf(b));
  return decimalFrom(unitsOf(a, factor) + unitsOf(b, factor), factor);
}

export function multiplyDecimals(a: number, b: number): number {
  const first = factorOf(a);
  const second = factorOf(b);
  return decimalFrom(Math.round(a * first) * Math.round(b * second), first * second);
}

export function remainderOfDecimals(a: number, b: number): number {
  const factor = Math.max(factorOf(a), factorOf(b));
  return decimalFrom(unitsOf(a, factor) % unitsOf(b, factor), factor);
}

/** Rounds to a multiple of `1 / factor`, however many digits it has. A half goes away from zero. */
export function roundDecimal(decimal: number, factor: number): number {
  const size = Math.abs(decimal);
  const below = Math.floor(size * factor);
  const half = decimalFrom(below * 10 + 5, factor * 10);
  return (Math.sign(decimal) * (below + (size >= half ? 1 : size < half ? 0 : Number.NaN))) / factor;
}

/** A product or quotient of doubles, unless it may have overflowed or lost digits near zero. */
export function moderate(result: number, isZero: boolean): number {
  const size = Math.abs(result);
  return (size > 1e-290 && size < 1e290) || (isZero && size === 0) ? result : Number.NaN;
}

/** The difference of two estimates, if it is too large to come from their rounding. */
export function clearDifference(a: number, b: number): number {
  return Math.abs(a - b) > 1e-12 * Math.abs(a) + 1e-290 ? a - b : Number.NaN;
}

const SHORT_NUMERAL = /^-?\d+(?:\.\d+)?$/;

/** A number, a bigint or a short numeral. */
export function numberOf(raw: unknown): number {
  if (typeof raw === 'number') return Number.isFinite(raw) ? raw : Number.NaN;
  if (typeof raw === 'string') return raw.length <= 15 && SHORT_NUMERAL.test(raw) ? Number(raw) : Number.NaN;
  return typeof raw === 'bigint' ? safe(Number(raw)) : Number.NaN;
}

export function toLocal(instant: number, offsets: Offsets): number {
  return Number.isSafeInteger(instant) ? safe(instant + offsets(wholeUnits(instant, 1e6)) * 1e6) : Number.NaN;
}

export function toInstant(local: number, offsets: Offsets): number {
  return Number.isSafeInteger(local) ? safe(local - localOffset(offsets, wholeUnits(local, 1e6)) * 1e6) : Number.NaN;
}

/** Rounds down, which a division of large doubles alone may not. */
export function wholeUnits(micros: number, unit: number): number {
  const units = Math.floor(micros / unit);
  return units * unit > micros ? units - 1 : units;
}

const [DASH, PLUS, COLON, POINT, SPACE, T, Z] = [0x2d, 0x2b, 0x3a, 0x2e, 0x20, 0x54, 0x5a];
const DATE_LENGTH = 10;
const CLOCK_LENGTH = 8;
const TIMESTAMP_LENGTH = DATE_LENGTH + 1 + CLOCK_LENGTH;

/** The `2025-01-31` that starts the text, as the bits of its year, month and day, or -1. */
function dateAt(text: string): number {
  // Each digit is read in line: this is the costliest part of most prechecks, and V8 would not inline a helper so often.
  const d1 = text.charCodeAt(9) ^ 0x30;
  const d0 = text.charCodeAt(8) ^ 0x30;
  const m1 = text.charCodeAt(6) ^ 0x30;
  const m0 = text.charCodeAt(5) ^ 0x30;
  const y3 = text.charCodeAt(3) ^ 0x30;
  const y2 = text.charCodeAt(2) ^ 0x30;
  const y1 = text.charCodeAt(1) ^ 0x30;
  const y0 = text.charCodeAt(0) ^ 0x30;
  if (text.charCodeAt(4) !== 0x2d || text.charCodeAt(7) !== 0x2d) return -1;
  if (y0 > 9 || y1 > 9 || y2 > 9 || y3 > 9 || m1 > 9 || d1 > 9) return -1;
  const year = y0 * 1000 + y1 * 100 + y2 * 10 + y3;
  const month = m0 * 10 + m1;
  const day = d0 * 10 + d1;
  if (year < 1 || month < 1 || month > 12 || day < 1 || (day > 28 && day > daysInMonth(year, month))) return -1;
  return (year << 9) | (month << 5) | day;
}

/** The seconds of a `23:59:59`, or -1. */
function clockAt(text: string, at: number): number {
  const s1 = text.charCodeAt(at + 7) ^ 0x30;
  const s0 = text.charCodeAt(at + 6) ^ 0x30;
  const m1 = text.charCodeAt(at + 4) ^ 0x30;
  const m0 = text.charCodeAt(at + 3) ^ 0x30;
  const h1 = text.charCodeAt(at + 1) ^ 0x30;
  const hour = (text.charCodeAt(at) ^ 0x30) * 10 + h1;
  if (text.charCodeAt(at + 2) !== 0x3a || text.charCodeAt(at + 5) !== 0x3a) return -1;
  return h1 > 9 || hour > 23 || m0 > 5 || m1 > 9 || s0 > 5 || s1 > 9
    ? -1
    : hour * 3600 + m0 * 600 + m1 * 60 + s0 * 10 + s1;
}

/** The first day of each month from 1900 to 2199. */
const MONTH_STARTS = Int32Array.from({ length: 3600 }, (_, at) =>
  daysFromCivil(1900 + Math.floor(at / 12), (at % 12) + 1, 1),
);

function daysAt(text: string): number {
  const date = dateAt(text);
  if (date < 0) return Number.NaN;
  const year = date >> 9;
  const month = (date >> 5) & 15;
  const isListed = year >= 1900 && year < 2200;
  return (isListed ? MONTH_STARTS[(year - 1900) * 12 + month - 1]! : daysFromCivil(year, month, 1)) + (date & 31) - 1;
}

function secondsAt(text: string, at: number): number {
  const seconds = clockAt(text, at);
  return seconds < 0 ? Number.NaN : seconds;
}

// A pattern is quicker here than reading each character. It rules out the numbers that can't be, since a choice among
// those that can is a branch that the processor guesses wrongly. Years before 1000 and the 29th of February are left to
// `dateOf` and `momentOf`.
const DATE = /[1-9]\d\d\d-(?!00|13|1[4-7]|1[89]|02-29|02-3)[01]\d-(?!00|3(?:[2-9]|1(?<=(?:0[469]|11)-31)))[0-3]\d/;
const CLOCK = /(?!2[4-7]|2[89])[0-2]\d:[0-5]\d:[0-5]\d/;
const FRACTION_AND_OFFSET = /(?:\.\d{1,6})?(?:Z|[+-](?:0\d|1[0-4])(?::[0-5]\d)?)?/;

export const PLAIN_DATE = new RegExp(`^${DATE.source}$`);
export const PLAIN_TIMESTAMP = new RegExp(`^${DATE.source}[T ]${CLOCK.source}(?:$|${FRACTION_AND_OFFSET.source}$)`);

/** Negative unless both are digits. */
function twoDigits(text: string, at: number): number {
  const tens = text.charCodeAt(at) ^ 0x30;
  const ones = text.charCodeAt(at + 1) ^ 0x30;
  return tens > 9 || ones > 9 ? -1 : tens * 10 + ones;
}

/** The seconds of the `Z`, `+02` or `-03:30` that ends the text. */
function offsetAt(text: string, at: number): number {
  const sign = text.charCodeAt(at);
  const length = text.length - at;
  if (sign === Z && length === 1) return 0;
  if ((sign !== PLUS && sign !== DASH) || (length !== 3 && (length !== 6 || text.charCodeAt(at + 3) !== COLON)))
    return Number.NaN;
  const hours = twoDigits(text, at + 1);
  const minutes = length === 3 ? 0 : twoDigits(text, at + 4);
  if ((hours | minutes) < 0 || hours > 14 || minutes > 59) return Number.NaN;
  return (sign === PLUS ? 60 : -60) * (hours * 60 + minutes);
}

export function timeOf(raw: unknown): number {
  return typeof raw === 'string' && raw.length === CLOCK_LENGTH ? secondsAt(raw, 0) * 1e6 : Number.NaN;
}

export function dateOf(raw: unknown, offsets: Offsets): number {
  if (typeof raw === 'string' && raw.length === DATE_LENGTH) return daysAt(raw) * DAY;
  const local = momentOf(raw, offsets, false);
  return wholeUnits(local, DAY) * DAY === local ? local : Number.NaN;
}

/** A Date, or a date or timestamp in ISO form: as an instant, or else as the wall clock that it states. */
export function momentOf(raw: unknown, offsets: Offsets, asInstant: boolean): number {
  if (typeof raw !== 'string') {
    const instant = raw instanceof Date ? safe(raw.getTime() * 1000) : Number.NaN;
    return asInstant ? instant : toLocal(instant, offsets);
  }
  const { length } = raw;
  let end = DATE_LENGTH;
  if (length < end) return Number.NaN;
  let local = daysAt(raw) * DAY;
  if (length > end) {
    const gap = raw.charCodeAt(end);
    end = TIMESTAMP_LENGTH;
    if (length < end || (gap !== T && gap !== SPACE)) return Number.NaN;
    local += secondsAt(raw, DATE_LENGTH + 1) * 1e6;
  }
  if (length > end) return withFractionAndOffset(local, raw, end, asInstant ? offsets : undefined);
  return asInstant ? toInstant(local, offsets) : local;
}

function withFractionAndOffset(whole: number, text: string, start: number, offsets: Offsets | undefined): number {
  let local = whole;
  let at = start;
  if (text.charCodeAt(at) === POINT) {
    for (let unit = 1e5; ++at < text.length && unit >= 1; unit /= 10) {
      const digit = text.charCodeAt(at) - 0x30;
      if (digit < 0 || digit > 9) break;
      local += digit * unit;
    }
    if (at === start + 1 || !Number.isSafeInteger(local) || !Number.isSafeInteger(whole)) return Number.NaN;
  }
  if (at === text.length) return offsets ? toInstant(local, offsets) : local;
  return local - offsetAt(text, at) * (offsets ? 1e6 : 0);
}

/** The difference of two undeclared values that are both numbers, or both instants or local times in one form. */
export function inferredDifference(a: unknown, b: unknown, offsets: Offsets): number {
  if (typeof a === 'number' || typeof b === 'number') return numberOf(a) - numberOf(b);
  const first = momentOf(a, offsets, hasOffset(a) || hasOffset(b));
  return Number.isNaN(first) ? numberOf(a) - numberOf(b) : first - momentOf(b, offsets, hasOffset(a) || hasOffset(b));
}

/** Of a value that `momentOf` reads. */
function hasOffset(raw: unknown): boolean {
  if (typeof raw !== 'string') return true;
  for (let at = TIMESTAMP_LENGTH; at < raw.length; at++) {
    const code = raw.charCodeAt(at);
    if (code === Z || code === PLUS || code === DASH) return true;
  }
  return false;
}
