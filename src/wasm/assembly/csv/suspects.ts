import { delimiter, NO_BYTE, quote, SPACE, spare, stride } from './settings';

// Each function gives the first row from `row` on that suspicions.ts should look at, or `to` if there is none.
// `rows` and `bounds` are what `scan` wrote.

const TAB: u8 = 0x09;
const APOSTROPHE: u8 = 0x27;
const BYTE_ORDER_MARK: u32 = 0xbfbbef;

/** A record of several lines, with a quoted field that holds `least` delimiters. None counts if `excuse` follows it. */
export function nextSwallower(row: u32, to: u32, rows: u32, bounds: u32, least: u32, excuse: u8): u32 {
  for (; row < to; row++) {
    const entry = rows + row * 12;
    if (row + 1 < to && load<u32>(entry, 20) - load<u32>(entry, 8) === 1) continue;
    if (countDelimiters(load<i32>(entry), load<i32>(entry, 4), NO_BYTE) < least * 2) continue;
    let start = load<i32>(entry);
    for (let field = row * stride, last = field + stride - spare; field < last; field++) {
      const end = load<i32>(bounds + (field << 2)) - 1;
      start = passBlanks(start, end);
      if (start < end && load<u8>(start) === quote && countDelimiters(start, end, excuse) >= least) return row;
      if (end < start) break;
      start = end + 1;
    }
  }
  return to;
}

/** A record whose letters and digits, with ASCII in lower case, are the `size` bytes at `letters`. */
export function nextHeader(row: u32, to: u32, rows: u32, letters: u32, size: u32): u32 {
  for (; row < to; row++) {
    const end = load<u32>(rows + row * 12, 4);
    let at = load<u32>(rows + row * 12);
    // Most records show in their first byte that they are no header.
    const first = u32(load<u8>(at)) | 0x20;
    if (size > 0 && (first - 0x61 < 26 || u32(load<u8>(at)) - 0x30 < 10) && first !== u32(load<u8>(letters))) continue;
    if ((load<u32>(at) & 0xffffff) === BYTE_ORDER_MARK) at += 3;
    let matched: u32 = 0;
    for (; at < end; at++) {
      let byte = u32(load<u8>(at));
      if (byte - 0x41 < 26) byte |= 0x20;
      if (byte < 0x80 && byte - 0x30 > 9 && byte - 0x61 > 25) continue;
      if (matched === size || byte !== u32(load<u8>(letters + matched))) break;
      matched++;
    }
    if (at >= end && matched === size) return row;
  }
  return to;
}

/** A record with a field that starts and ends with an apostrophe. */
export function nextSingleQuoted(row: u32, to: u32, rows: u32, bounds: u32): u32 {
  const limit = load<i32>(rows + (to - 1) * 12, 4);
  for (let apostrophe = 0; row < to; row++) {
    let start = load<i32>(rows + row * 12);
    if (apostrophe < start) apostrophe = nextApostrophe(start, limit);
    if (apostrophe >= load<i32>(rows + row * 12, 4)) continue;
    for (let field = row * stride, last = field + stride - spare; field < last; field++) {
      const bound = load<i32>(bounds + (field << 2));
      if (bound <= start) break;
      let end = bound - 1;
      start = passBlanks(start, end);
      if (load<u8>(start) === APOSTROPHE) {
        while (end > start && isBlank(load<u8>(end - 1))) end--;
        if (end - start > 1 && load<u8>(end - 1) === APOSTROPHE) return row;
      }
      start = bound;
    }
  }
  return to;
}

function nextApostrophe(at: i32, limit: i32): i32 {
  const apostrophes = i8x16.splat(APOSTROPHE);
  for (; at < limit; at += 16) {
    const found = i8x16.bitmask(i8x16.eq(v128.load(at), apostrophes));
    if (found) return at + ctz(found);
  }
  return limit;
}

function countDelimiters(at: i32, end: i32, excuse: u8): u32 {
  const delimiters = i8x16.splat(delimiter);
  const excuses = i8x16.splat(excuse);
  let count: u32 = 0;
  for (; at < end; at += 16) {
    const found = v128.andnot(i8x16.eq(v128.load(at), delimiters), i8x16.eq(v128.load(at, 1), excuses));
    count += popcnt(i8x16.bitmask(found) & ((1 << min(16, end - at)) - 1));
  }
  return count;
}

@inline
function passBlanks(at: i32, end: i32): i32 {
  while (at < end && isBlank(load<u8>(at))) at++;
  return at;
}

@inline
function isBlank(byte: u8): bool {
  return byte === SPACE || byte === TAB;
}
