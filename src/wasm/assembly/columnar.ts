// The values of Arrow and Parquet. Picks say which value each row has, with -1 for NULL, and are known to be in range.
// Integers of every layout first become longs, which are signed and have 64 bits.

import { copy, writeDecimal } from './text/write';

const UNUSUAL: f64 = Infinity;
const NULL_LONG: i64 = i64.MIN_VALUE;
/** Stands for an integer that no other long can. */
const TOO_WIDE: i64 = i64.MIN_VALUE + 1;

// As in formats/columnar/integers.ts, where 0 is unsigned.
const SIGNED: u32 = 1;
const BIG_ENDIAN: u32 = 2;
const JULIAN: u32 = 3;

const JULIAN_DAY_OF_1970: i64 = 2_440_588;
const NANOS_PER_DAY: i64 = 86_400_000_000_000;
/** Nanoseconds from this many days before or after 1970 fit a long. */
const MOST_DAYS: i64 = 106_000;
/** A decimal of up to 15 digits survives the trip through a double. */
const FAITHFUL_UNITS: f64 = 1e15;
const LARGEST_EXACT_POWER: f64 = 1e22;

/** Whether four words count up from one that is not negative. */
@inline
function areConsecutive(words: u32): bool {
  const first = load<i32>(words);
  return first >= 0 && i32x4.all_true(i32x4.eq(v128.load(words), i32x4.add(i32x4.splat(first), i32x4(0, 1, 2, 3))));
}

/** The two values of eight bytes that are picked first, neither of them NULL. */
@inline
function pickPair(values: u32, picks: u32): v128 {
  return v128.load64_lane(values + (load<i32>(picks, 4) << 3), v128.load64_zero(values + (load<i32>(picks) << 3)), 1);
}

/** The picked words, with -1 for NULL. `out` may be `picks`. */
export function pickWords(words: u32, picks: u32, length: u32, out: u32): void {
  for (let at: u32 = 0; at < length << 2; at += 4) {
    const pick = load<i32>(picks + at);
    store<i32>(out + at, pick < 0 ? -1 : load<i32>(words + (pick << 2)));
  }
}

export function pickLongs(values: u32, width: u32, layout: u32, picks: u32, length: u32, out: u32): void {
  const last = picks + (length << 2);
  if (layout === SIGNED && width === 8) {
    for (; picks < last; picks += 4, out += 8) {
      for (; picks + 16 < last && areConsecutive(picks); picks += 16, out += 32) {
        const from = values + (load<i32>(picks) << 3);
        v128.store(out, aboveNull(v128.load(from)));
        v128.store(out, aboveNull(v128.load(from, 16)), 16);
      }
      const pick = load<i32>(picks);
      store<i64>(out, pick < 0 ? NULL_LONG : max(load<i64>(values + (pick << 3)), TOO_WIDE));
    }
  } else if (layout === SIGNED && width === 4) {
    for (; picks < last; picks += 4, out += 8) {
      const pick = load<i32>(picks);
      store<i64>(out, pick < 0 ? NULL_LONG : i64(load<i32>(values + (pick << 2))));
    }
  } else {
    for (; picks < last; picks += 4, out += 8) {
      const pick = load<i32>(picks);
      store<i64>(out, pick < 0 ? NULL_LONG : max(readLong(values + pick * width, width, layout), TOO_WIDE));
    }
  }
}

/** Turns the long that stands for NULL into `TOO_WIDE`. */
@inline
function aboveNull(longs: v128): v128 {
  return i64x2.sub(longs, i64x2.eq(longs, i64x2.splat(NULL_LONG)));
}

/** Reads big-endian integers that differ in width. */
export function longsOfSpans(bytes: u32, starts: u32, ends: u32, length: u32, out: u32): void {
  for (let at: u32 = 0; at < length << 2; at += 4, out += 8) {
    const start = load<i32>(starts + at);
    store<i64>(out, start < 0 ? NULL_LONG : max(readBigEndian(bytes + start, load<i32>(ends + at) - start), TOO_WIDE));
  }
}

@inline
function readLong(at: u32, width: u32, layout: u32): i64 {
  if (layout === BIG_ENDIAN) return readBigEndian(at, width);
  const low = load<i64>(at);
  if (layout === JULIAN) {
    const day = i64(load<i32>(at, 8)) - JULIAN_DAY_OF_1970;
    return abs(day) <= MOST_DAYS && u64(low) <= u64(NANOS_PER_DAY) ? day * NANOS_PER_DAY + low : TOO_WIDE;
  }
  if (width < 8) {
    const spare = i64(64 - (width << 3));
    return layout === SIGNED ? (low << spare) >> spare : (low << spare) >>> spare;
  }
  for (let word: u32 = 8; word < width; word += 8) if (load<i64>(at + word) !== low >> 63) return TOO_WIDE;
  return low < 0 && layout !== SIGNED ? TOO_WIDE : low;
}

@inline
function readBigEndian(at: u32, width: u32): i64 {
  let value: i64 = width > 0 ? i64(load<i8>(at)) >> 7 : 0;
  for (const end = at + width; at < end; at++) {
    if ((value << 8) >> 8 !== value) return TOO_WIDE;
    value = (value << 8) | i64(load<u8>(at));
  }
  return value;
}

/** Divides longs in place. One that leaves a remainder is left to the exact reader. */
export function divideLongs(longs: u32, length: u32, divisor: f64): void {
  const whole = i64(divisor);
  for (const last = longs + (length << 3); longs < last; longs += 8) {
    const value = load<i64>(longs);
    if (value <= TOO_WIDE) continue;
    const quotient = value / whole;
    store<i64>(longs, quotient * whole === value ? quotient : TOO_WIDE);
  }
}

/** Turns longs into doubles in place: times `factor`, if that is safe, and then over `divisor`. Counts the unusual ones. */
export function longsToNumbers(longs: u32, length: u32, factor: f64, divisor: f64): u32 {
  // Adding a long within 2^51 of zero to the bits of this double adds as much to its value.
  const bias = f64x2.splat(6_755_399_441_055_744);
  const bound = f64x2.splat(2_251_799_813_685_248 / factor);
  let unusualCount: u32 = 0;
  for (const last = longs + (length << 3); longs < last; longs += 16) {
    const pair = f64x2.sub(i64x2.add(v128.load(longs), bias), bias);
    if (i64x2.all_true(f64x2.lt(f64x2.abs(pair), bound))) {
      const products = f64x2.mul(pair, f64x2.splat(factor));
      v128.store(longs, divisor === 1 ? products : f64x2.div(products, f64x2.splat(divisor)));
      continue;
    }
    for (let at = longs; at < min(longs + 16, last); at += 8) {
      const value = load<i64>(at);
      const product = f64(value) * factor;
      if (value === NULL_LONG) store<f64>(at, NaN);
      else if (abs(product) <= f64.MAX_SAFE_INTEGER) store<f64>(at, product / divisor);
      else {
        store<f64>(at, UNUSUAL);
        unusualCount++;
      }
    }
  }
  return unusualCount;
}

/** Writes longs as decimals with `scale` places, and their spans within `text`. False if one is too wide. */
export function formatLongs(longs: u32, length: u32, scale: u32, text: u32, starts: u32, ends: u32): bool {
  let out = text;
  for (let at: u32 = 0; at < length << 2; at += 4, longs += 8) {
    const value = load<i64>(longs);
    if (value === TOO_WIDE) return false;
    if (value === NULL_LONG) {
      store<i32>(starts + at, -1);
      store<i32>(ends + at, -1);
      continue;
    }
    store<u32>(starts + at, out - text);
    out = writeDecimal(value, scale, out);
    store<u32>(ends + at, out - text);
  }
  return true;
}

/** Reads floats of 4 or 8 bytes as the decimals that they print, times `factor`, or as floats if that is 0. Counts the unusual ones. */
export function pickFloats(values: u32, width: u32, picks: u32, length: u32, factor: f64, out: u32): u32 {
  let unusualCount: u32 = 0;
  for (const last = picks + (length << 2); picks < last; picks += 4, out += 8) {
    for (; width === 8 && picks + 16 < last && i32x4.bitmask(v128.load(picks)) === 0; picks += 16, out += 32) {
      const isExact = v128.and(readPair(pickPair(values, picks), factor, out), readPair(pickPair(values, picks + 8), factor, out + 16));
      if (!i64x2.all_true(isExact)) break;
    }
    const pick = load<i32>(picks);
    if (pick < 0) {
      store<f64>(out, NaN);
      continue;
    }
    const value = width === 8 ? load<f64>(values + (pick << 3)) : widen(load<f32>(values + (pick << 2)));
    let number = value;
    let isExact = isFinite(value);
    if (factor === 1) isExact = trunc(value) === value && abs(value) <= f64.MAX_SAFE_INTEGER;
    else if (factor !== 0) {
      number = floor(value * factor + 0.5);
      isExact = number / factor === value && abs(number) < FAITHFUL_UNITS;
    }
    // A negative zero becomes 0.
    store<f64>(out, isExact ? (number === 0 ? 0 : number) : UNUSUAL);
    unusualCount += u32(!isExact);
  }
  return unusualCount;
}

/** What `pickFloats` does, for two doubles. Says of each whether what it wrote is certainly right. */
@inline
function readPair(pair: v128, factor: f64, out: u32): v128 {
  if (factor === 0) {
    const isZero = f64x2.eq(pair, f64x2.splat(0));
    v128.store(out, v128.andnot(pair, isZero));
    return f64x2.eq(f64x2.sub(pair, pair), f64x2.splat(0));
  }
  const numbers = f64x2.floor(f64x2.add(f64x2.mul(pair, f64x2.splat(factor)), f64x2.splat(0.5)));
  v128.store(out, numbers);
  return v128.and(f64x2.eq(f64x2.div(numbers, f64x2.splat(factor)), pair), f64x2.lt(f64x2.abs(numbers), f64x2.splat(FAITHFUL_UNITS)));
}

/** The double nearest to the short decimal that a 32-bit float stands for, if there is one. */
function widen(single: f32): f64 {
  for (let factor: f64 = 1; factor <= LARGEST_EXACT_POWER; factor *= 10) {
    const candidate = Math.round(f64(single) * factor) / factor;
    if (f32(candidate) === single) return candidate;
  }
  return UNUSUAL;
}

/** The picks of some rows. */
export function picksOfRows(picks: u32, rows: u32, length: u32, out: u32): void {
  for (const last = rows + (length << 2); rows < last; rows += 4, out += 4) {
    for (; rows + 16 < last && areConsecutive(rows); rows += 16, out += 16) v128.store(out, v128.load(picks + (load<u32>(rows) << 2)));
    store<i32>(out, load<i32>(picks + (load<u32>(rows) << 2)));
  }
}

/** Lists the picks that are not NULL, and gives their count. Writes each one's place in the list to `places`, if that is not 0. */
export function listPresent(picks: u32, length: u32, list: u32, places: u32): u32 {
  let count: u32 = 0;
  for (let at: u32 = 0, last = length << 2; at < last; at += 4) {
    for (; at + 16 < last && i32x4.bitmask(v128.load(picks + at)) === 0; at += 16, count += 4) {
      v128.store(list + (count << 2), v128.load(picks + at));
      if (places) v128.store(places + at, i32x4.add(i32x4.splat(count), i32x4(0, 1, 2, 3)));
    }
    const pick = load<i32>(picks + at);
    store<i32>(list + (count << 2), pick);
    if (places) store<i32>(places + at, count | (pick >> 31));
    count += u32(pick >= 0);
  }
  return count;
}

/** Adds `distance` to each pick but those of NULL, which it counts. */
export function shiftPicks(picks: u32, length: u32, distance: i32, out: u32): u32 {
  let nullCount: u32 = 0;
  for (let at: u32 = 0, last = length << 2; at < last; at += 16) {
    const four = v128.load(picks + at);
    v128.store(out + at, v128.or(i32x4.add(four, i32x4.splat(distance)), i32x4.shr_s(four, 31)));
    nullCount += popcnt(i32x4.bitmask(four) & ((1 << min<u32>((last - at) >> 2, 4)) - 1));
  }
  return nullCount;
}

/** Writes the picked values end to end, with zeros for NULL. */
export function packFixed(values: u32, width: u32, picks: u32, length: u32, out: u32): void {
  for (const last = picks + (length << 2); picks < last; picks += 4, out += width) {
    for (; picks + 16 < last && areConsecutive(picks); picks += 16) out = copy(values + load<i32>(picks) * width, width << 2, out);
    const pick = load<i32>(picks);
    if (pick < 0) for (let done: u32 = 0; done < width; done += 16) v128.store(out + done, i32x4.splat(0));
    else if (width <= 8) store<u64>(out, load<u64>(values + pick * width));
    else copy(values + pick * width, width, out);
  }
}

/** Writes the cells end to end, each after its length if `hasLengths`, and the `length + 1` offsets between them. */
export function packSpans(bytes: u32, starts: u32, ends: u32, length: u32, hasLengths: u32, offsets: u32, out: u32): void {
  let next = out;
  store<u32>(offsets, 0);
  for (let at: u32 = 0; at < length << 2; at += 4) {
    const start = load<i32>(starts + at);
    const size = start < 0 ? 0 : load<i32>(ends + at) - start;
    store<u32>(next, size);
    next = copy(bytes + start, size, next + (hasLengths << 2));
    store<u32>(offsets + at, next - out, 4);
  }
}

/** Writes longs, times `factor`, with `width` bytes each, and at least 8 if big-endian. False if one is NULL, too wide, or does not fit. */
export function packLongs(longs: u32, length: u32, factor: f64, width: u32, isBigEndian: u32, out: u32): bool {
  const most = (i64.MAX_VALUE >> i64(64 - (min<u32>(width, 8) << 3))) / i64(factor);
  for (const last = longs + (length << 3); longs < last; longs += 8, out += width) {
    const long = load<i64>(longs);
    if (long <= TOO_WIDE || long > most || long < -most) return false;
    const value = long * i64(factor);
    for (let done: u32 = 0; done < width; done += 8) store<i64>(out + done, value >> 63);
    if (isBigEndian) store<i64>(out + width - 8, bswap(value));
    else store<i64>(out, value);
  }
  return true;
}
