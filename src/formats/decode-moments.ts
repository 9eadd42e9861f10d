import { UNUSUAL } from '../data/batch.js';

const [SPACE, PLUS, DASH, POINT, ZERO, COLON, T, Z] = [0x20, 0x2b, 0x2d, 0x2e, 0x30, 0x3a, 0x54, 0x5a];
const MONTH_LENGTHS = [0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
const DAYS_FROM_YEAR_ZERO = 719_468;

/** `2025-01-31` */
export function decodeDate(bytes: Uint8Array, start: number, end: number): number {
  return end - start === 10 ? safe(daysAt(bytes, start) * 86_400e6) : UNUSUAL;
}

/** A date, or `2025-01-31 10:20:30.123456` with a space or `T`, and the seconds and fraction optional. */
export function decodeTimestamp(bytes: Uint8Array, start: number, end: number): number {
  return end - start === 10 ? decodeDate(bytes, start, end) : microsAt(bytes, start, end, 0);
}

/** A timestamp followed by `Z` or `+01:00`. */
export function decodeInstant(bytes: Uint8Array, start: number, end: number): number {
  if (end - start < 17) return UNUSUAL;
  if (bytes[end - 1] === Z) return microsAt(bytes, start, end - 1, 0);
  const sign = bytes[end - 6];
  if ((sign !== PLUS && sign !== DASH) || bytes[end - 3] !== COLON) return UNUSUAL;
  const offset = pairAt(bytes, end - 5, 14) * 3600 + pairAt(bytes, end - 2, 59) * 60;
  return microsAt(bytes, start, end - 6, sign === DASH ? -offset : offset);
}

function microsAt(bytes: Uint8Array, start: number, end: number, offsetSeconds: number): number {
  const length = end - start;
  if (length !== 16 && length !== 19 && (length < 21 || length > 26)) return UNUSUAL;
  const gap = bytes[start + 10];
  if ((gap !== SPACE && gap !== T) || bytes[start + 13] !== COLON) return UNUSUAL;
  let seconds =
    daysAt(bytes, start) * 86_400 + pairAt(bytes, start + 11, 23) * 3600 + pairAt(bytes, start + 14, 59) * 60;
  if (length > 16) seconds += bytes[start + 16] === COLON ? pairAt(bytes, start + 17, 59) : Number.NaN;
  let fraction = 0;
  if (length > 19) {
    if (bytes[start + 19] !== POINT) return UNUSUAL;
    for (let at = start + 20; at < start + 26; at++) fraction = fraction * 10 + (at < end ? digitAt(bytes, at) : 0);
  }
  return safe(safe((seconds - offsetSeconds) * 1e6) + fraction);
}

/** Like the helpers below, it gives NaN for anything out of place. */
function daysAt(bytes: Uint8Array, start: number): number {
  if (bytes[start + 4] !== DASH || bytes[start + 7] !== DASH) return Number.NaN;
  const year = pairAt(bytes, start, 99) * 100 + pairAt(bytes, start + 2, 99);
  const month = pairAt(bytes, start + 5, 12);
  const day = pairAt(bytes, start + 8, 31);
  if (!(year >= 1 && month >= 1 && day >= 1)) return Number.NaN;
  const isLeapDay = month === 2 && day === 29 && year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0);
  if (day > MONTH_LENGTHS[month]! && !isLeapDay) return Number.NaN;
  // Years that begin in March put the leap day last.
  const years = month > 2 ? year : year - 1;
  const dayOfYear = (((153 * (month > 2 ? month - 3 : month + 9) + 2) / 5) | 0) + day - 1;
  return years * 365 + (years >> 2) - ((years / 100) | 0) + ((years / 400) | 0) + dayOfYear - DAYS_FROM_YEAR_ZERO;
}

function pairAt(bytes: Uint8Array, at: number, most: number): number {
  const value = digitAt(bytes, at) * 10 + digitAt(bytes, at + 1);
  return value <= most ? value : Number.NaN;
}

function digitAt(bytes: Uint8Array, at: number): number {
  const digit = bytes[at]! - ZERO;
  return digit >= 0 && digit <= 9 ? digit : Number.NaN;
}

function safe(micros: number): number {
  return Math.abs(micros) <= Number.MAX_SAFE_INTEGER ? micros : UNUSUAL;
}
