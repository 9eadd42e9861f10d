// Lays columns out as DuckDB's vectors. `validity` has a bit for each row that has a value, and starts as zeros.
// `left` has a byte for each row, which is 1 where the exact reader must look at the cell.

import { UNUSUAL } from './vectors';

// As in NUMBER_LAYOUTS of engine/staging/stage-column.ts, where 3 is a byte.
const DOUBLE = 0;
const LONG = 1;
const DAYS = 2;

const MICROS_PER_DAY: f64 = 86_400_000_000;
const INLINE_BYTES = 12;
// As in `vectorType`.
const SHORT_DIGITS = 12;
const SHORT_PLACES = 6;
const POWERS = memory.data<i32>([1_000_000, 100_000, 10_000, 1000, 100, 10, 1]);
const MINUS: u8 = 0x2d;
const ZERO: u8 = 0x30;

@inline
function setValid(validity: u32, row: u32): void {
  store<u8>(validity + (row >> 3), load<u8>(validity + (row >> 3)) | u8(u32(1) << (row & 7)));
}

/** Gives the row whose value is farthest from zero, or -1. */
export function packNumbers(values: u32, length: u32, layout: i32, out: u32, validity: u32, left: u32): i32 {
  let farthestRow = -1;
  let farthest: f64 = -1;
  for (let row: u32 = 0; row < length; row++) {
    let value = load<f64>(values + (row << 3));
    const size = abs(value);
    if (size < UNUSUAL) {
      setValid(validity, row);
      if (size > farthest) {
        farthest = size;
        farthestRow = row;
      }
    } else if (size === UNUSUAL) store<u8>(left + row, 1);
    // A negative zero becomes 0, as it does in its standard form.
    if (!(size > 0 && size < UNUSUAL)) value = 0;
    if (layout === DOUBLE) store<f64>(out + (row << 3), value);
    else if (layout === LONG) store<i64>(out + (row << 3), i64(value));
    else if (layout === DAYS) store<i32>(out + (row << 2), i32(value / MICROS_PER_DAY));
    else store<u8>(out + row, u8(value));
  }
  return farthestRow;
}

/**
 * Writes 16 bytes for each cell that is not left: its size, and then either its text, or its first four bytes and its
 * offset in `long`. A cell that DuckDB might not take as it is, is left. Gives the size of the long texts.
 * `skipped`, unless it is 0, is the validity of the cells that another vector holds.
 */
export function packTexts(bytes: u32, starts: u32, ends: u32, length: u32, out: u32, long: u32, validity: u32, left: u32, skipped: u32): u32 {
  const places = i8x16(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  let offset: u32 = 0;
  for (let row: u32 = 0; row < length; row++, out += 16) {
    v128.store(out, i64x2.splat(0));
    const first = load<i32>(starts + (row << 2));
    if (first < 0 || load<u8>(left + row)) continue;
    if (skipped && load<u8>(skipped + (row >> 3)) & (u32(1) << (row & 7))) continue;
    const start = bytes + first;
    const size = load<i32>(ends + (row << 2)) - first;
    const head = v128.and(v128.load(start), i8x16.lt_u(places, i8x16.splat(i8(min(size, 16)))));
    let highBits = i8x16.bitmask(head);
    if (size > INLINE_BYTES) {
      for (let at = 0; at < size; at += 16) {
        const piece = v128.load(start + at);
        v128.store(long + offset + at, piece);
        highBits |= i8x16.bitmask(piece) & ((1 << min(size - at, 16)) - 1);
      }
    }
    if (highBits && !isSoundUtf8(start, start + size)) {
      store<u8>(left + row, 1);
      continue;
    }
    setValid(validity, row);
    store<i32>(out, size);
    v128.store(out, head, 4);
    if (size <= INLINE_BYTES) continue;
    store<u64>(out, offset, 8);
    offset += size;
  }
  return offset;
}

/** Well formed, and without U+FFFD, which may stand for half of a surrogate pair. */
function isSoundUtf8(at: u32, end: u32): bool {
  while (at < end) {
    const lead = u32(load<u8>(at++));
    if (lead < 0x80) continue;
    const more: u32 = lead < 0xe0 ? 1 : lead < 0xf0 ? 2 : 3;
    if (lead < 0xc2 || lead > 0xf4 || at + more > end) return false;
    let point = lead & (0x3f >> more);
    for (const last = at + more; at < last; at++) {
      if ((load<u8>(at) & 0xc0) !== 0x80) return false;
      point = (point << 6) | (load<u8>(at) & 0x3f);
    }
    const least: u32 = more === 1 ? 0x80 : more === 2 ? 0x800 : 0x1_0000;
    if (point < least || point > 0x10_ffff || point >> 11 === 0x1b || point === 0xfffd) return false;
  }
  return true;
}

/**
 * Leaves each cell that is no plain numeral, such as `-12.50`, with at most `mostPlaces` places. Of the plain ones it
 * leaves the two with the most digits before and after the mark, which show all that a type must hold.
 * It writes each short one as millionths, and its number of places. Counts the other cells that are not NULL.
 */
export function packNumerals(
  bytes: u32,
  starts: u32,
  ends: u32,
  length: u32,
  mark: u8,
  mostPlaces: i32,
  out: u32,
  placesOut: u32,
  validity: u32,
  left: u32,
): u32 {
  let others: u32 = 0;
  let widest = 0;
  let widestRow = -1;
  let finest = 0;
  let finestRow = -1;
  for (let row: u32 = 0; row < length; row++) {
    store<i64>(out + (row << 3), 0);
    store<u8>(placesOut + row, 0);
    const first = load<i32>(starts + (row << 2));
    if (first < 0) continue;
    others++;
    if (load<u8>(left + row)) continue;
    const end = bytes + load<u32>(ends + (row << 2));
    const isNegative = load<u8>(bytes + first) === MINUS;
    const start = bytes + first + u32(isNegative);
    let point = end;
    let units: i64 = 0;
    let at = start;
    for (; at < end; at++) {
      const digit = u32(load<u8>(at) ^ ZERO);
      if (digit <= 9) units = units * 10 + digit;
      else if (load<u8>(at) === mark && point === end) point = at;
      else break;
    }
    const whole = i32(point - start);
    const places = max(i32(end - point) - 1, 0);
    let isPlain = at === end && whole > 0 && point + 1 !== end && places <= mostPlaces;
    if (load<u8>(start) === ZERO) isPlain = isPlain && whole === 1 && !(isNegative && areZeros(point + 1, end));
    if (!isPlain) {
      store<u8>(left + row, 1);
      continue;
    }
    if (whole > widest) {
      widest = whole;
      widestRow = row;
    }
    if (places > finest) {
      finest = places;
      finestRow = row;
    }
    if (whole > SHORT_DIGITS || places > SHORT_PLACES) continue;
    others--;
    setValid(validity, row);
    store<i64>(out + (row << 3), (isNegative ? -units : units) * load<i32>(places << 2, POWERS));
    store<u8>(placesOut + row, u8(places));
  }
  if (widestRow >= 0) store<u8>(left + widestRow, 1);
  if (finestRow >= 0) store<u8>(left + finestRow, 1);
  return others;
}

function areZeros(at: u32, end: u32): bool {
  while (at < end && load<u8>(at) === ZERO) at++;
  return at >= end;
}
