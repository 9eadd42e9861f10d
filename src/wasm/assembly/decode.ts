// Parses the cells of spans. Each kernel fills in the values that are unusual, and counts those that it leaves so.

import { asMoment } from './calendar';
import { digitValues, LARGEST_EXACT_POWER, LAST_BYTES, nonDigits, power, wholeOf } from './digits';
import { microsOf } from './moment-text';
import { UNUSUAL } from './vectors';

const SPACE: u8 = 0x20;
const PLUS: u8 = 0x2b;
const MINUS: u8 = 0x2d;
const LONGEST_NUMERAL: u32 = 80;
const POINT: u8 = 0x2e;

let decimalMark: u8 = 0;
/** What parts the thousands, or 0. */
let groupMark: u8 = 0;
// The numeral that was last parsed is `digits` times ten to `exponent`, and a little more if it `isCut` at 19 digits.
let digits: u64 = 0;
let exponent: i32 = 0;
let isCut = false;

export function decodeEach(
  bytes: u32,
  starts: u32,
  ends: u32,
  length: u32,
  values: u32,
  option: i32,
  decode: (start: u32, end: u32, option: i32) => f64,
): u32 {
  let unusual: u32 = 0;
  for (const last = values + (length << 3); values < last; values += 8, starts += 4, ends += 4) {
    if (load<f64>(values) !== UNUSUAL) continue;
    const first = load<i32>(starts);
    let value = first === -1 ? NaN : UNUSUAL;
    if (first >= 0) value = decodeTrimmed(bytes + first, bytes + load<u32>(ends), option, decode);
    store<f64>(values, value);
    unusual += u32(value === UNUSUAL);
  }
  return unusual;
}

@inline
function decodeTrimmed(start: u32, end: u32, option: i32, decode: (start: u32, end: u32, option: i32) => f64): f64 {
  while (start < end && load<u8>(start) === SPACE) start++;
  while (start < end && load<u8>(end - 1) === SPACE) end--;
  return start < end ? decode(start, end, option) : UNUSUAL;
}

export function decodeMoments(bytes: u32, starts: u32, ends: u32, length: u32, values: u32, kind: i32): u32 {
  return decodeEach(bytes, starts, ends, length, values, kind, (start, end, kind) => asMoment(microsOf(start, end - start, kind)));
}

export function decodeBooleans(bytes: u32, starts: u32, ends: u32, length: u32, values: u32): u32 {
  return decodeEach(bytes, starts, ends, length, values, 0, (start, end, _) => {
    const size = end - start;
    if (size === 1 && (load<u8>(start) | 1) === 0x31) return f64(load<u8>(start) & 1);
    if (size > 5) return UNUSUAL;
    const word = (load<u64>(start) | 0x20_20202020) & ((u64(1) << u64(size << 3)) - 1);
    // true, t, yes, y and on; then false, f, no, n and off. A branch between the two would often be guessed wrong.
    const isTrue = i32(word === 0x65757274) | i32(word === 0x74) | i32(word === 0x736579) | i32(word === 0x79) | i32(word === 0x6e6f);
    const isFalse = i32(word === 0x65_736c6166) | i32(word === 0x66) | i32(word === 0x6f6e) | i32(word === 0x6e) | i32(word === 0x66666f);
    return isTrue | isFalse ? f64(isTrue) : UNUSUAL;
  });
}

export function decodeScaled(bytes: u32, starts: u32, ends: u32, length: u32, values: u32, mark: u8, group: u8, scale: i32): u32 {
  decimalMark = mark;
  groupMark = group;
  return decodeEach(bytes, starts, ends, length, values, scale, scaledOf);
}

/** With `isWhole`, it takes only integers, of any size. */
export function decodeFloats(bytes: u32, starts: u32, ends: u32, length: u32, values: u32, mark: u8, group: u8, isWhole: i32): u32 {
  decimalMark = mark;
  groupMark = group;
  return decodeEach(bytes, starts, ends, length, values, isWhole, floatOf);
}

let currency: u32 = 0;
let currencySize: u32 = 0;
let takesPercent = false;
let takesAccounting = false;

export function setAmountMarks(symbol: u32, size: u32, percent: i32, accounting: i32): void {
  currency = symbol;
  currencySize = size;
  takesPercent = percent !== 0;
  takesAccounting = accounting !== 0;
}

/** Numbers that may have those marks around them: as floats if `scale` is negative, and otherwise scaled. */
export function decodeAmounts(bytes: u32, starts: u32, ends: u32, length: u32, values: u32, mark: u8, group: u8, scale: i32): u32 {
  decimalMark = mark;
  groupMark = group;
  return decodeEach(bytes, starts, ends, length, values, scale, amountOf);
}

/** Takes the steps of `withoutMarks` in data/parse/amount.ts. */
function amountOf(start: u32, end: u32, scale: i32): f64 {
  let hasUnit = false;
  let sign = 0;
  let places = 0;
  while (start < end) {
    const first = load<u8>(start);
    const last = load<u8>(end - 1);
    const mayHaveCurrency = !hasUnit && currencySize !== 0 && end - start >= currencySize;
    if (mayHaveCurrency && isCurrencyAt(start)) {
      hasUnit = true;
      start = passSpaces(start + currencySize, end);
    } else if (mayHaveCurrency && isCurrencyAt(end - currencySize)) {
      hasUnit = true;
      end = beforeSpaces(start, end - currencySize);
    } else if (!hasUnit && takesPercent && last === 0x25) {
      hasUnit = true;
      places = 2;
      end = beforeSpaces(start, end - 1);
    } else if (sign === 0 && takesAccounting && ((first === 0x28 && last === 0x29) || last === MINUS)) {
      sign = -1;
      start += u32(last !== MINUS);
      end--;
    } else if (sign === 0 && (first === MINUS || first === PLUS)) {
      sign = first === MINUS ? -1 : 1;
      start++;
    } else break;
  }
  if (start >= end || (u32(load<u8>(start)) ^ 0x30) > 9) return UNUSUAL;
  let size = UNUSUAL;
  if (scale >= 0) size = scaledOf(start, end, scale - places);
  else if (parseNumeral(start, end, false)) {
    exponent -= places;
    size = nearestDouble();
  }
  if (sign >= 0 || size === UNUSUAL) return size;
  // A float's negative zero is left to the exact reader.
  return scale < 0 && size === 0 ? UNUSUAL : 0 - size;
}

@inline
function isCurrencyAt(at: u32): bool {
  let matched: u32 = 0;
  while (matched < currencySize && load<u8>(at + matched) === load<u8>(currency + matched)) matched++;
  return matched === currencySize;
}

/** A no-break space, as UTF-8 in a little-endian pair. */
const NO_BREAK_SPACE: u16 = 0xa0c2;

@inline
function passSpaces(start: u32, end: u32): u32 {
  if (start + 2 <= end && load<u16>(start) === NO_BREAK_SPACE) start += 2;
  while (start < end && load<u8>(start) === SPACE) start++;
  return start;
}

@inline
function beforeSpaces(start: u32, end: u32): u32 {
  if (start + 2 <= end && load<u16>(end - 2) === NO_BREAK_SPACE) end -= 2;
  while (start < end && load<u8>(end - 1) === SPACE) end--;
  return end;
}

/** One cell with a decimal point: as a float if `scale` is negative, and otherwise scaled. */
@inline
export function decodeNumeral(start: u32, end: u32, scale: i32): f64 {
  decimalMark = POINT;
  groupMark = 0;
  return scale < 0 ? decodeTrimmed(start, end, 0, floatOf) : decodeTrimmed(start, end, scale, scaledOf);
}

function scaledOf(start: u32, end: u32, scale: i32): f64 {
  if (!parseNumeral(start, end, false) || isCut) return UNUSUAL;
  let whole = digits;
  let shift = exponent + scale;
  for (; shift < 0 && whole % 10 === 0; shift++) whole /= 10;
  if (shift < 0 || shift > LARGEST_EXACT_POWER || whole > u64(f64.MAX_SAFE_INTEGER)) return UNUSUAL;
  const size = f64(i64(whole)) * power(shift);
  if (size > f64.MAX_SAFE_INTEGER) return UNUSUAL;
  return load<u8>(start) === MINUS ? 0 - size : size;
}

function floatOf(start: u32, end: u32, isWhole: i32): f64 {
  if (!parseNumeral(start, end, isWhole !== 0)) return UNUSUAL;
  const size = nearestDouble();
  // A negative zero is left to the exact reader.
  return load<u8>(start) !== MINUS ? size : size === 0 || size === UNUSUAL ? UNUSUAL : -size;
}

/** Takes `12`, `-12.5` and `1.25e-3`. */
@inline
function parseNumeral(at: u32, end: u32, isWhole: bool): bool {
  if (end - at > LONGEST_NUMERAL) return false;
  isCut = false;
  at += u32(load<u8>(at) === MINUS || load<u8>(at) === PLUS);
  return (end - at > 16 && !isWhole && parseLongDecimal(at, end)) || parseAnyNumeral(at, end, isWhole);
}

/** Takes a float as programs print it, with 16 to 19 digits and no exponent. Its last 16 digits are one vector. */
@inline
function parseLongDecimal(start: u32, end: u32): bool {
  let last = digitValues(v128.load(end - 16));
  let headEnd = end - 16;
  let places = 0;
  const others = nonDigits(last);
  if (others) {
    places = clz(others) - 16;
    if (others & (others - 1) || places === 0 || load<u8>(end - places - 1) !== decimalMark) return false;
    if (u32(load<u8>(--headEnd) ^ 0x30) > 9) return false;
    last = v128.bitselect(last, digitValues(v128.load(headEnd)), v128.load(places, LAST_BYTES));
  }
  let head: u32 = 0;
  for (let at = start; at < headEnd; at++) {
    const digit = u32(load<u8>(at)) ^ 0x30;
    if (digit <= 9 && head < 100) head = head * 10 + digit;
    else if (load<u8>(at) === decimalMark && places === 0 && at > start) places = end - at - 1;
    else return false;
  }
  digits = u64(head) * 10_000_000_000_000_000 + wholeOf(last);
  exponent = -places;
  return true;
}

function parseAnyNumeral(at: u32, end: u32, isWhole: bool): bool {
  digits = 0;
  exponent = 0;
  let next = parseDigits(at, end);
  if (groupMark !== 0 && next - at - 1 < 3 && load<u8>(at) !== 0x30) {
    while (next < end && load<u8>(next) === groupMark) {
      const group = next + 1;
      next = parseDigits(group, end);
      if (next - group !== 3 || (load<u8>(next) | 0x20) === 0x65) return false;
    }
  }
  if (next === at || next === end || isWhole) return next > at && next === end;
  if (load<u8>(next) === decimalMark) {
    at = next + 1;
    next = parseDigits(at, end);
    exponent -= next - at;
    if (next === at || next === end) return next > at;
  }
  if ((load<u8>(next++) | 0x20) !== 0x65) return false;
  const sign = load<u8>(next);
  next += u32(sign === MINUS || sign === PLUS);
  if (next >= end || end - next > 3) return false;
  let stated = 0;
  for (; next < end; next++) {
    const digit = i32(load<u8>(next)) ^ 0x30;
    if (digit > 9) return false;
    stated = stated * 10 + digit;
  }
  exponent += sign === MINUS ? -stated : stated;
  return true;
}

/** Appends a run of digits, and gives its end. */
@inline
function parseDigits(at: u32, end: u32): u32 {
  let value = digits;
  for (; at + 8 <= end && value < 100_000_000_000; at += 8) {
    const eight = load<u64>(at) ^ 0x30303030_30303030;
    if (((eight + 0x76767676_76767676) | eight) & 0x80808080_80808080) break;
    const twos = ((eight * (10 * 256 + 1)) >> 8) & 0x00ff00ff_00ff00ff;
    const fours = ((twos * (100 * 65_536 + 1)) >> 16) & 0x0000ffff_0000ffff;
    value = value * 100_000_000 + ((fours * ((u64(10_000) << 32) + 1)) >> 32);
  }
  for (; at < end; at++) {
    const digit = u32(load<u8>(at)) ^ 0x30;
    if (digit > 9) break;
    if (value < 1_000_000_000_000_000_000) value = value * 10 + digit;
    else {
      exponent++;
      if (digit !== 0) isCut = true;
    }
  }
  digits = value;
  return at;
}

/**
 * Works in twice a double's precision: each number is a double and the rest that it lost. A result that lies too near
 * to halfway between two doubles is left to the exact reader.
 */
@inline
function nearestDouble(): f64 {
  const places = abs(exponent);
  if (places > 2 * LARGEST_EXACT_POWER) return UNUSUAL;
  const high = f64(digits);
  const first = power(min(places, LARGEST_EXACT_POWER));
  if (digits <= u64(f64.MAX_SAFE_INTEGER) && places <= LARGEST_EXACT_POWER) return exponent < 0 ? high / first : high * first;
  const low = f64(i64(digits - u64(high)));
  const second = power(max(places - LARGEST_EXACT_POWER, 0));
  const factor = first * second;
  const factorRest = lostInProduct(first, second);
  const result = exponent < 0 ? high / factor : high * factor;
  const rest =
    exponent < 0
      ? (high - result * factor - lostInProduct(result, factor) + low - result * factorRest) / factor
      : lostInProduct(high, factor) + low * factor + high * factorRest;
  const doubt = result * (isCut ? 2e-18 : 1e-28);
  return result + (rest + doubt) === result + (rest - doubt) ? result + rest : UNUSUAL;
}

/** What rounding takes from `a * b`, exactly. This is Dekker's product. */
@inline
function lostInProduct(a: f64, b: f64): f64 {
  const aHigh = upperHalf(a);
  const bHigh = upperHalf(b);
  return aHigh * bHigh - a * b + aHigh * (b - bHigh) + (a - aHigh) * bHigh + (a - aHigh) * (b - bHigh);
}

@inline
function upperHalf(value: f64): f64 {
  const spread = value * 134_217_729;
  return spread - (spread - value);
}
