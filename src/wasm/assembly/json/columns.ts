// Reads one column off the tape. Its cells are a start, an end and a flag for each row: 1 for a value that is not a
// string. A start of -1 is null if the flag is 1, and a missing field if it is 0.
import { moments } from '../csv/moments';
import { numbers } from '../csv/numbers';
import { configure, NO_BYTE } from '../csv/settings';
import { ROW_BYTES, ROW_FIELDS, ROW_FIELDS_END } from './codes';
import { FIELD_BYTES, FIELD_END, FIELD_START, IS_LITERAL, IS_NESTED, keyOf } from './tape';

/** A cell that no kernel reads as a number. */
const NO_NUMBER = memory.data<u8>([0x78]);

/** Writes the cells of a key. Gives 0 if no row has the key, 2 if a value is an array or object, and otherwise 1. */
export function findJsonCells(rows: u32, length: u32, key: u32, starts: u32, ends: u32, flags: u32): u32 {
  let seen: u32 = 0;
  let usualOffset: u32 = 0;
  for (let row: u32 = 0; row < length; row++, rows += ROW_BYTES) {
    const first = load<u32>(rows, ROW_FIELDS);
    const end = load<u32>(rows, ROW_FIELDS_END);
    let field = first + usualOffset;
    if (field >= end || keyOf(field) !== key) {
      for (field = first; field < end && keyOf(field) !== key; ) field += FIELD_BYTES;
      if (field === end) {
        store<i32>(starts + (row << 2), -1);
        store<i32>(ends + (row << 2), -1);
        store<u8>(flags + row, 0);
        continue;
      }
      usualOffset = field - first;
    }
    const keyAndKind = load<u32>(field);
    seen |= keyAndKind;
    store<i32>(starts + (row << 2), load<i32>(field, FIELD_START));
    store<i32>(ends + (row << 2), load<i32>(field, FIELD_END));
    store<u8>(flags + row, keyAndKind & IS_LITERAL);
  }
  return u32(seen !== 0) + u32((seen & IS_NESTED) !== 0);
}

/** Copies each array and object to `out` without the white space between its tokens, and points its cell there. */
export function compactJsonCells(starts: u32, ends: u32, flags: u32, length: u32, out: u32): void {
  for (let row: u32 = 0; row < length; row++, starts += 4, ends += 4) {
    let at = load<i32>(starts);
    if (at < 0 || load<u8>(flags + row) === 0 || (load<u8>(at) | 0x20) !== 0x7b) continue;
    store<u32>(starts, out);
    let inString = false;
    for (const end = load<i32>(ends); at < end; at++) {
      const byte = load<u8>(at);
      if (inString || byte > 0x20) store<u8>(out++, byte);
      if (byte === 0x5c) store<u8>(out++, load<u8>(++at));
      else if (byte === 0x22) inString = !inString;
    }
    store<u32>(ends, out);
  }
}

/** As CSV's `moments` if `kind` is not negative, and otherwise as its `numbers`. */
export function readJsonNumbers(starts: u32, ends: u32, length: u32, out: u32, kind: i32, scale: i32): u32 {
  // Each number takes the place of its cell's start and bound. To CSV an empty cell is NULL, so "" needs a stand-in.
  const standIn = i32x4.splat(i32(NO_NUMBER));
  const one = i32x4.splat(1);
  for (let at: u32 = 0; at < length << 2; at += 16) {
    const start = v128.load(starts + at);
    const end = v128.load(ends + at);
    const isEmpty = i32x4.eq(start, end);
    const standInEnd = i32x4.add(i32x4.add(standIn, one), i32x4.shr_s(start, 31));
    const first = v128.bitselect(standIn, start, isEmpty);
    const bound = i32x4.add(v128.bitselect(standInEnd, end, isEmpty), one);
    v128.store(out + (at << 1), v128.shuffle<i32>(first, bound, 0, 4, 1, 5));
    v128.store(out + (at << 1), v128.shuffle<i32>(first, bound, 2, 6, 3, 7), 16);
  }
  configure(NO_BYTE, NO_BYTE, NO_BYTE, 0, 0, false);
  if (kind >= 0) return moments(out, 8, out + 4, 8, false, length, out, kind);
  return numbers(out, 8, out + 4, 8, false, length, out, scale);
}
