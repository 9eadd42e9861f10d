import { fieldEnd, fieldStart, firstStart, isLast, isPadded, startStep } from './cells';
import { pairsOf } from './numbers';
import { keepQuotedEmpty, quote, SPACE, stride, UNUSUAL } from './settings';

const DATE = 0;
const INSTANT = 2;
const PLUS: u8 = 0x2b;
const DASH: u8 = 0x2d;
const POINT: u8 = 0x2e;
const COLON: u8 = 0x3a;
const T: u8 = 0x54;
const Z: u8 = 0x5a;
const INVALID = i64.MAX_VALUE;
const DAYS_FROM_YEAR_ZERO = 719_468;
/** February 29 is rare enough to be left to the caller. */
const MONTH_LENGTHS = memory.data<u8>([0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31]);
const DAYS_SINCE_MARCH = memory.data<u16>([0, 306, 337, 0, 31, 61, 92, 122, 153, 184, 214, 245, 275]);

/** Reads ISO dates (`kind` 0), timestamps (1) or instants (2) as microseconds, and counts the cells left unusual. */
export function moments(rows: u32, bounds: u32, column: u32, length: u32, out: u32, kind: i32): u32 {
  const step = startStep(column);
  const skipsSpace = isPadded(column);
  const endsLine = isLast(column);
  let startAt = firstStart(rows, bounds, column);
  let endAt = bounds + (column << 2);
  let unusual: u32 = 0;
  for (const last = out + (length << 3); out < last; out += 8, startAt += step, endAt += stride << 2) {
    const start = fieldStart(startAt, skipsSpace);
    const end = fieldEnd(endAt, endsLine);
    const quoted = i32(load<u8>(start) === quote);
    const size = end - start - (quoted << 1);
    if (end <= start || (size === 0 && !keepQuotedEmpty)) {
      store<f64>(out, NaN);
      continue;
    }
    const micros = microsOf(start + quoted, size, kind);
    if (u64(micros + i64(f64.MAX_SAFE_INTEGER)) <= u64(f64.MAX_SAFE_INTEGER) * 2) {
      store<f64>(out, f64(micros));
    } else {
      store<f64>(out, UNUSUAL);
      unusual++;
    }
  }
  return unusual;
}

@inline
function microsOf(start: i32, size: i32, kind: i32): i64 {
  if (size < 10) return INVALID;
  // "0000-00-00 00:00" leaves each digit's value, and zero for each mark in its place.
  const text = v128.xor(v128.load(start), i8x16(48, 48, 48, 48, 45, 48, 48, 45, 48, 48, 0, 48, 48, 58, 48, 48));
  const excess = i8x16.sub_sat_u(text, i8x16(9, 9, 9, 9, 0, 9, 9, 0, 9, 9, -1, 9, 9, 0, 9, 9));
  const right = i8x16.bitmask(i8x16.eq(excess, i8x16.splat(0)));
  const pairs = pairsOf(i8x16.shuffle(text, text, 0, 1, 2, 3, 5, 6, 8, 9, 11, 12, 14, 15, 4, 4, 4, 4));
  const year = u32(i16x8.extract_lane_u(pairs, 0)) * 100 + i16x8.extract_lane_u(pairs, 1);
  const month = u32(i16x8.extract_lane_u(pairs, 2));
  const day = u32(i16x8.extract_lane_u(pairs, 3));
  if ((right & 0x3ff) !== 0x3ff || year === 0 || month > 12) return INVALID;
  if (day - 1 >= u32(load<u8>(month, MONTH_LENGTHS))) return INVALID;
  const years = year - u32(month < 3);
  const centuries = years / 100;
  const days = years * 365 + (years >> 2) - centuries + (centuries >> 2) + load<u16>(month << 1, DAYS_SINCE_MARCH) + day;
  const midnight = i64(i32(days) - 1 - DAYS_FROM_YEAR_ZERO) * 86_400;
  if (size === 10 && kind !== INSTANT) return midnight * 1_000_000;

  const hour = i32(i16x8.extract_lane_u(pairs, 4));
  const minute = i32(i16x8.extract_lane_u(pairs, 5));
  const gap = load<u8>(start, 10);
  if (kind === DATE || size < 19 || right !== 0xffff || hour > 23 || minute > 59) return INVALID;
  const second = pairAt(start + 17);
  if ((gap !== SPACE && gap !== T) || load<u8>(start, 16) !== COLON || second > 59) return INVALID;
  let seconds = midnight + (hour * 3600 + minute * 60 + second);
  let end = start + size;
  if (kind === INSTANT) {
    if (load<u8>(end - 1) === Z) {
      end--;
    } else {
      end -= 6;
      const sign = load<u8>(end);
      const hours = pairAt(end + 1);
      const minutes = pairAt(end + 4);
      if ((sign !== PLUS && sign !== DASH) || load<u8>(end, 3) !== COLON || hours > 14 || minutes > 59) return INVALID;
      seconds -= (hours * 3600 + minutes * 60) * (sign === PLUS ? 1 : -1);
    }
  }
  if (end === start + 19) return seconds * 1_000_000;
  const fraction = fractionOf(start + 19, end);
  return fraction < 0 ? INVALID : seconds * 1_000_000 + fraction;
}

/** Over 99 unless both are digits. */
@inline
function pairAt(at: i32): i32 {
  const tens = u32(load<u8>(at)) ^ 0x30;
  const ones = u32(load<u8>(at, 1)) ^ 0x30;
  return ones > 9 ? 100 : tens * 10 + ones;
}

@inline
function fractionOf(point: i32, end: i32): i32 {
  if (load<u8>(point) !== POINT || u32(end - point - 2) > 5) return -1;
  let micros = 0;
  for (let at = point + 1; at < point + 7; at++) {
    const digit = at < end ? i32(load<u8>(at)) ^ 0x30 : 0;
    if (digit > 9) return -1;
    micros = micros * 10 + digit;
  }
  return micros;
}
