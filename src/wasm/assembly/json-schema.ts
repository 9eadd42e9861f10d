// What the screen of a JSON Schema needs beyond the kernels of expressions. A kind is one byte for each value.
import {
  ABSENT,
  ARRAY,
  FALSE_VALUE,
  FRACTION,
  INTEGER,
  LONG_FRACTION,
  LONG_INTEGER,
  MOST_EXACT_DIGITS,
  OBJECT,
  STRING,
  TRUE_VALUE,
  UNKNOWN,
} from './json/codes';
import { countCharacters, sharedBytes } from './text/characters';
import { bytesOf, UNSURE } from './vectors';

const FALSE: u8 = 0;
const TRUE: u8 = 1;
const TRUE_WORD: u32 = 0x65757274;
const ALSE_WORD: u32 = 0x65736c61;
/** Each item is compared with each other one. */
const MOST_COMPARED_ITEMS: u32 = 64;

/** The kind that each text looks like, were it not in quotes. Only one that has a value in `numbers`, which may be 0, is a number. */
export function guessKinds(bytes: u32, starts: u32, ends: u32, numbers: u32, length: u32, out: u32): void {
  for (let row: u32 = 0; row < length; row++) {
    if (numbers !== 0) row = guessShortNumbers(starts, ends, numbers, row, length, out);
    if (row === length) break;
    const start = load<i32>(starts + (row << 2));
    const size = load<i32>(ends + (row << 2)) - start;
    const number = numbers === 0 ? NaN : load<f64>(numbers + (row << 3));
    let kind = ABSENT;
    if (start >= 0) kind = isFinite(number) ? kindOfNumber(number, bytes + start, size) : kindOfText(bytes + start, size);
    store<u8>(out + row, kind);
  }
}

/** Takes four rows at a time for as long as all are short numbers, and gives the row after them. */
@inline
function guessShortNumbers(starts: u32, ends: u32, numbers: u32, row: u32, length: u32, out: u32): u32 {
  const longest = i32x4.splat(MOST_EXACT_DIGITS);
  for (; row + 4 <= length; row += 4) {
    const sizes = i32x4.sub(v128.load(ends + (row << 2)), v128.load(starts + (row << 2)));
    const low = v128.load(numbers + (row << 3));
    const high = v128.load(numbers + (row << 3), 16);
    // Infinity less itself is NaN too.
    const lowRests = f64x2.sub(low, f64x2.trunc(low));
    const highRests = f64x2.sub(high, f64x2.trunc(high));
    const sums = f64x2.add(lowRests, highRests);
    if (v128.any_true(v128.or(i32x4.gt_s(sizes, longest), f64x2.ne(sums, sums)))) break;
    const fractions = bytesOf(f64x2.ne(low, f64x2.trunc(low)), f64x2.ne(high, f64x2.trunc(high)));
    store<u32>(out + row, INTEGER * 0x01010101 + fractions * (FRACTION - INTEGER));
  }
  return row;
}

@inline
function kindOfNumber(number: f64, text: u32, size: i32): i32 {
  const isWhole = number === trunc(number);
  if (size <= MOST_EXACT_DIGITS) return select<i32>(INTEGER, FRACTION, isWhole);
  if (!isWhole) return LONG_FRACTION;
  // Rounding to a double may have dropped a fraction.
  let at = text + u32(load<u8>(text) === 0x2d);
  while (at < text + size && u32(load<u8>(at)) - 0x30 <= 9) at++;
  return at === text + size ? LONG_INTEGER : UNKNOWN;
}

@inline
function kindOfText(text: u32, size: i32): i32 {
  const word = load<u32>(text);
  const first = word & 0xff;
  if (word === TRUE_WORD && size === 4) return TRUE_VALUE;
  if (load<u32>(text, 1) === ALSE_WORD && first === 0x66 && size === 5) return FALSE_VALUE;
  if ((first | 0x20) === 0x7b && size > 0) return first === 0x5b ? ARRAY : OBJECT;
  return STRING;
}

/** The kinds of a typed file's numbers, whose doubles are exact below `limit`. Any other is UNKNOWN. */
export function kindsOfNumbers(numbers: u32, limit: f64, length: u32, out: u32): void {
  for (const last = out + length; out < last; out += 4, numbers += 32) {
    const low = f64x2.abs(v128.load(numbers));
    const high = f64x2.abs(v128.load(numbers, 16));
    const limits = f64x2.splat(limit);
    const exact = bytesOf(f64x2.lt(low, limits), f64x2.lt(high, limits));
    const fractions = bytesOf(f64x2.gt(low, f64x2.trunc(low)), f64x2.gt(high, f64x2.trunc(high))) & exact;
    const large = bytesOf(f64x2.ge(low, limits), f64x2.ge(high, limits));
    store<u32>(out, exact * INTEGER + fractions * (FRACTION - INTEGER) + large * UNKNOWN);
  }
}

/** `table` has a byte for each kind and truth, at `kind * 4 + truth`. With 0 for `truths`, all are FALSE. */
export function lookUpKinds(kinds: u32, truths: u32, table: u32, length: u32, out: u32): void {
  const first = v128.load(table);
  const second = v128.load(table, 16);
  const third = v128.load(table, 32);
  const sixteen = i8x16.splat(16);
  for (let row: u32 = 0; row < length; row += 16) {
    let places = v128.load(kinds + row);
    places = i8x16.add(places, places);
    places = i8x16.add(places, places);
    if (truths !== 0) places = i8x16.add(places, v128.load(truths + row));
    // A swizzle gives 0 for a place outside its 16 bytes.
    const later = i8x16.sub(places, sixteen);
    const rest = v128.or(i8x16.swizzle(second, later), i8x16.swizzle(third, i8x16.sub(later, sixteen)));
    v128.store(out + row, v128.or(i8x16.swizzle(first, places), rest));
  }
}

/** Whether each text has from `least` to `most` characters. Its size alone often tells. */
export function findLengthsWithin(bytes: u32, starts: u32, ends: u32, least: u32, most: u32, length: u32, out: u32): void {
  for (const last = out + length; out < last; out++, starts += 4, ends += 4) {
    const start = load<i32>(starts);
    let count = u32(load<i32>(ends) - start);
    if (start >= 0 && (count > most || (count + 3) >> 2 < least)) count = countCharacters(bytes + start, bytes + start + count);
    store<u8>(out, u8(count >= least) & u8(count <= most));
  }
}

/** Whether each number of at most 15 digits is a multiple of `units / power`, where `power` is a power of ten. */
export function findMultiples(numbers: u32, units: f64, power: f64, length: u32, out: u32): void {
  for (let row: u32 = 0; row < length; row++) {
    const number = load<f64>(numbers + (row << 3));
    const scaled = nearest(number * power);
    const isMultiple = scaled / power === number && nearest(scaled / units) * units === scaled;
    store<u8>(out + row, abs(scaled) < 1e15 ? u8(isMultiple) : UNSURE);
  }
}

// The items of array `row` are those from `offsets[row]` up to the next offset.

export function countItems(offsets: u32, length: u32, out: u32): void {
  for (let row: u32 = 0; row < length; row++, offsets += 4) {
    store<f64>(out + (row << 3), f64(load<u32>(offsets, 4) - load<u32>(offsets)));
  }
}

/** The AND of the truths of each array's items, from its place `from` up to its place `to`. */
export function allItems(truths: u32, offsets: u32, from: u32, to: u32, length: u32, out: u32): void {
  for (let row: u32 = 0; row < length; row++, offsets += 4) {
    const first = load<u32>(offsets);
    const end = first + min(load<u32>(offsets, 4) - first, to);
    let all = TRUE;
    for (let item = first + from; item < end && all !== FALSE; item++) {
      if (load<u8>(truths + item) !== TRUE) all = load<u8>(truths + item);
    }
    store<u8>(out + row, all);
  }
}

/** TRUE for an array whose items surely all differ, and UNSURE for any other. `numbers` may be 0 if no item is one. */
export function findDistinctItems(
  bytes: u32,
  starts: u32,
  ends: u32,
  kinds: u32,
  numbers: u32,
  offsets: u32,
  length: u32,
  out: u32,
): void {
  for (let row: u32 = 0; row < length; row++, offsets += 4) {
    const first = load<u32>(offsets);
    const end = load<u32>(offsets, 4);
    let differ = end - first <= MOST_COMPARED_ITEMS;
    for (let a = first + 1; a < end && differ; a++) {
      const kind = i32(load<u8>(kinds + a));
      const start = load<u32>(starts + (a << 2));
      const size = load<u32>(ends + (a << 2)) - start;
      for (let b = first; b < a && differ; b++) {
        const other = i32(load<u8>(kinds + b));
        if (isNumber(kind) && isNumber(other)) differ = load<f64>(numbers + (a << 3)) !== load<f64>(numbers + (b << 3));
        else if (kind === STRING && other === STRING) {
          const otherStart = load<u32>(starts + (b << 2));
          differ = load<u32>(ends + (b << 2)) - otherStart !== size || sharedBytes(bytes + start, bytes + otherStart, size) < size;
        } else differ = kind !== other && kind !== UNKNOWN && other !== UNKNOWN;
      }
    }
    store<u8>(out + row, differ ? TRUE : UNSURE);
  }
}

@inline
function isNumber(kind: i32): bool {
  return kind >= INTEGER && kind <= LONG_FRACTION;
}
