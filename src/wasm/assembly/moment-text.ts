// Parses dates and times in ISO 8601.

import { daysFromCivil, daysInMonth } from './calendar';
import { digitValues, eightsOf, LAST_BYTES, nonDigits } from './digits';

// As in MOMENT_KINDS of formats/decode-numbers.ts, where 1 is a timestamp with no offset.
export const DATE = 0;
export const INSTANT = 2;
export const TIME = 3;
export const WALL_CLOCK = 4;

const SPACE: u8 = 0x20;
const PLUS: u8 = 0x2b;
const DASH: u8 = 0x2d;
const POINT: u8 = 0x2e;
const COLON: u8 = 0x3a;
const T: u8 = 0x54;
const Z: u8 = 0x5a;
export const INVALID = i64.MAX_VALUE;
export const NO_OFFSET = i32.MAX_VALUE;
/** XOR with "0000-00-00 00:00" leaves each digit's value, and zero for each mark that is in its place. */
const TEMPLATE = memory.data<u8>([48, 48, 48, 48, 45, 48, 48, 45, 48, 48, 0, 48, 48, 58, 48, 48]);
const GREATEST = memory.data<u8>([9, 9, 9, 9, 0, 9, 9, 0, 9, 9, 255, 9, 9, 0, 9, 9]);
const DIGIT_PLACES = memory.data<u8>([0, 1, 2, 3, 5, 6, 8, 9, 11, 12, 14, 15, 4, 4, 4, 4]);

/** Microseconds since 1970, or for a time since midnight. Any other text gives a number that is no moment. */
@inline
export function microsOf(start: i32, size: i32, kind: i32): i64 {
  if (kind === TIME) return timeOf(start, size);
  if (size < 10) return INVALID;
  const text = v128.xor(v128.load(start), v128.load(TEMPLATE));
  const right = i8x16.bitmask(i8x16.eq(i8x16.min_u(text, v128.load(GREATEST)), text));
  const digits = i8x16.swizzle(text, v128.load(DIGIT_PLACES));
  const pairs = i16x8.shr_u(i16x8.mul(digits, i16x8.splat(10 * 256 + 1)), 8);
  const year = u32(i16x8.extract_lane_u(pairs, 0)) * 100 + i16x8.extract_lane_u(pairs, 1);
  const month = u32(i16x8.extract_lane_u(pairs, 2));
  const day = u32(i16x8.extract_lane_u(pairs, 3));
  if ((right & 0x3ff) !== 0x3ff || year === 0 || month > 12 || day - 1 >= daysInMonth(year, month)) return INVALID;
  const midnight = i64(daysFromCivil(year, month, day)) * 86_400;
  if (size === 10 && kind !== INSTANT) return midnight * 1_000_000;

  const hour = i32(i16x8.extract_lane_u(pairs, 4));
  const minute = i32(i16x8.extract_lane_u(pairs, 5));
  const gap = load<u8>(start, 10);
  if (kind === DATE || size < 16 || right !== 0xffff || hour > 23 || minute > 59) return INVALID;
  if (gap !== SPACE && gap !== T) return INVALID;
  const micros = (midnight + (hour * 3600 + minute * 60)) * 1_000_000;
  const second = pairAt(start + 17);
  const isUsual = size === 19 && kind !== INSTANT && load<u8>(start, 16) === COLON && second < 60;
  return isUsual ? micros + second * 1_000_000 : withRest(micros, start + 16, start + size, kind);
}

function timeOf(start: i32, size: i32): i64 {
  const hour = pairAt(start);
  const minute = pairAt(start + 3);
  if (size < 5 || hour > 23 || load<u8>(start, 2) !== COLON || minute > 59) return INVALID;
  return withRest(i64(hour * 60 + minute) * 60_000_000, start + 5, start + size, TIME);
}

/** Adds what follows the minutes: seconds, a fraction and an offset, each of which may be left out. */
function withRest(micros: i64, at: i32, end: i32, kind: i32): i64 {
  if (at + 3 > end || load<u8>(at) !== COLON) return withOffset(micros, at, end, kind);
  const second = pairAt(at + 1);
  return second > 59 ? INVALID : withFraction(micros + second * 1_000_000, at + 3, end, kind);
}

/** Adds what follows the seconds. */
export function withFraction(micros: i64, at: i32, end: i32, kind: i32): i64 {
  if (at < end && load<u8>(at) === POINT) {
    const digits = digitValues(v128.load(++at));
    const places = min(ctz(nonDigits(digits) | (1 << 9)), end - at);
    if (places === 0) return INVALID;
    const eights = eightsOf(v128.andnot(digits, v128.load(16 - places, LAST_BYTES)), digits);
    const ninth = places === 9 ? u32(load<u8>(at, 8) ^ 0x30) : 0;
    const nanos = u32(i32x4.extract_lane(eights, 0)) * 10 + ninth;
    // The exact reader rounds a tie as PostgreSQL does. A time that rounds up to 24:00 is its case too.
    if (places > 6 && (nanos % 1000 === 500 || nanos > 999_999_500)) return INVALID;
    micros += (nanos + 500) / 1000;
    at += places;
  }
  return withOffset(micros, at, end, kind);
}

@inline
function withOffset(micros: i64, at: i32, end: i32, kind: i32): i64 {
  if (at === end) return kind === INSTANT ? INVALID : micros;
  const offset = offsetOf(at, end - at);
  if (offset === NO_OFFSET) return INVALID;
  return kind === INSTANT ? micros - i64(offset) * 1_000_000 : kind === WALL_CLOCK ? micros : INVALID;
}

/** Seconds east of UTC, for `Z`, `+01`, `+0100` and `+01:00`. */
@inline
export function offsetOf(at: i32, size: i32): i32 {
  const sign = load<u8>(at);
  if (size === 1) return sign === Z ? 0 : NO_OFFSET;
  const hours = pairAt(at + 1);
  const minutes = size === 3 ? 0 : size === 5 || (size === 6 && load<u8>(at, 3) === COLON) ? pairAt(at + size - 2) : 100;
  if ((sign !== PLUS && sign !== DASH) || hours > 14 || minutes > 59) return NO_OFFSET;
  return (hours * 3600 + minutes * 60) * (sign === PLUS ? 1 : -1);
}

/** Over 99 unless both are digits. */
@inline
function pairAt(at: i32): i32 {
  const tens = u32(load<u8>(at)) ^ 0x30;
  const ones = u32(load<u8>(at, 1)) ^ 0x30;
  return ones > 9 ? 100 : tens * 10 + ones;
}
