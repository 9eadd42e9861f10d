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

/** The double nearest to the short decimal that a 32-bit float stands for, if there is one. */
function widen(single: f32): f64 {
  for (let factor: f64 = 1; factor <= LARGEST_EXACT_POWER; factor *= 10) {
    const candidate = Math.round(f64(single) * factor) / factor;
    if (f32(candidate) === single) return candidate;
  }
  return UNUSUAL;
}

/**
 * Lists the values that some rows pick, gives the length of the list, and writes each row's place in it to `out`.
 * `places` is 0, or holds -1 for each value. With it, no value is listed twice.
 */
export function listPicked(picks: u32, rows: u32, length: u32, places: u32, list: u32, out: u32): u32 {
  let count = 0;
  for (let at: u32 = 0; at < length << 2; at += 4) {
    const pick = load<i32>(picks + (load<u32>(rows + at) << 2));
    let place = pick < 0 || places === 0 ? -1 : load<i32>(places + (pick << 2));
    if (place < 0 && pick >= 0) {
      place = count++;
      store<i32>(list + (place << 2), pick);
      if (places !== 0) store<i32>(places + (pick << 2), place);
    }
    store<i32>(out + at, place);
  }
  return count;
}

/** Writes the picked values end to end, with zeros for NULL. */
export function packFixed(values: u32, width: u32, picks: u32, length: u32, out: u32): void {
  for (const last = picks + (length << 2); picks < last; picks += 4, out += width) {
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
