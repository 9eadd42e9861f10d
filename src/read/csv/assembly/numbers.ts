import { fieldEnd, fieldStart, firstStart, isLast, isPadded, startStep } from './cells';
import { keepQuotedEmpty, quote, stride, UNUSUAL } from './settings';

const MINUS: u8 = 0x2d;
const POINT: u8 = 0x2e;
/** Sixteen bytes from here plus n are a mask of the last n. */
const LAST_BYTES = memory.data<i64>([0, 0, -1, -1]);
const POWERS = memory.data<f64>([1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15]);

/**
 * Reads plain decimals of up to 16 characters, times ten to `scale` (at most 15), or as floats if it is negative.
 * Gives the count of the cells that it leaves unusual.
 */
export function numbers(rows: u32, bounds: u32, column: u32, length: u32, out: u32, scale: i32): u32 {
  const quoteByte = quote;
  const step = startStep(column);
  const endStep = stride << 2;
  const skipsSpace = isPadded(column);
  const endsLine = isLast(column);
  let startAt = firstStart(rows, bounds, column);
  let endAt = bounds + (column << 2);
  let unusual: u32 = 0;
  for (const last = out + (length << 3); out < last; out += 8, startAt += step, endAt += endStep) {
    let start = fieldStart(startAt, skipsSpace);
    let end = fieldEnd(endAt, endsLine);
    if (end <= start) {
      store<f64>(out, NaN);
      continue;
    }
    if (load<u8>(start) === quoteByte) {
      start++;
      end--;
      if (start === end && !keepQuotedEmpty) {
        store<f64>(out, NaN);
        continue;
      }
    }
    if (!writeNumber(start, end, scale, out)) {
      store<f64>(out, UNUSUAL);
      unusual++;
    }
  }
  return unusual;
}

@inline
function writeNumber(start: i32, end: i32, scale: i32, out: u32): bool {
  const negative = i32(load<u8>(start) === MINUS);
  const size = end - start - negative;
  if (u32(size - 1) > 15) return false;
  let digits = digitsBefore(end, size);
  const others = i8x16.bitmask(i8x16.add_sat_u(digits, i8x16.splat(118)));
  let places = 0;
  if (others) {
    places = 15 - ctz(others);
    if (others & (others - 1)) return false;
    if (load<u8>(end - places - 1) !== POINT) return false;
    if (u32(places - 1) >= u32(max(size - 2, 0))) return false;
    digits = v128.bitselect(digits, digitsBefore(end - 1, size - 1), v128.load(LAST_BYTES + places));
  }
  const whole = valueOf(digits);
  let value = f64((whole ^ -i64(negative)) + negative);
  if (scale >= places) {
    value *= power(scale - places);
  } else if (scale < 0) {
    if (negative && !whole) return false;
    value /= power(places);
  } else {
    // With a point there are at most 15 digits, so a quotient that looks whole is whole.
    value /= power(places - scale);
    if (value !== trunc(value)) return false;
  }
  store<f64>(out, value);
  return abs(value) <= f64.MAX_SAFE_INTEGER;
}

@inline
function digitsBefore(end: i32, size: i32): v128 {
  return v128.and(v128.xor(v128.load(end - 16), i8x16.splat(0x30)), v128.load(LAST_BYTES + size));
}

/** Each pair of digits as a 16-bit number. */
@inline
export function pairsOf(digits: v128): v128 {
  return i16x8.shr_u(i16x8.mul(digits, i16x8.splat(10 * 256 + 1)), 8);
}

@inline
function valueOf(digits: v128): i64 {
  const fours = i32x4.dot_i16x8_s(pairsOf(digits), i32x4.splat(0x10000 + 100));
  const eights = i32x4.dot_i16x8_s(i16x8.narrow_i32x4_u(fours, fours), i32x4.splat(0x10000 + 10_000));
  const both = i64x2.extract_lane(eights, 0);
  return (both & 0xffffffff) * 100_000_000 + (both >> 32);
}

@inline
function power(exponent: i32): f64 {
  return load<f64>(exponent << 3, POWERS);
}
