// Reads columns off the tape, and out of arrays. A column's cells are a start, an end and a flag for each row: 1 for a
// value that is not a string. A start of -1 is null if the flag is 1, and a missing field if it is 0.
import { moments } from '../csv/moments';
import { metOddForm, numbers } from '../csv/numbers';
import { configure, NO_BYTE } from '../csv/settings';
import { copyShortCells } from '../short-cells';
import { LINE_FEED, RETURN } from '../text/write';
import {
  ARRAY,
  COLUMN_BYTES,
  COLUMN_ENDS,
  COLUMN_FLAGS,
  COLUMN_KIND,
  COLUMN_SIZE,
  COLUMN_STARTS,
  HAS_CELLS,
  HAS_NESTED_CELLS,
  ROW_BYTES,
  ROW_FIELDS,
  ROW_FIELDS_END,
  UNKNOWN,
} from './codes';
import { rootKey } from './keys';
import { NULL_WORD } from './scalars';
import { stringEnd, stringStart } from './strings';
import { FIELD_BYTES, FIELD_END, FIELD_START, IS_LITERAL, IS_NESTED, keyOf } from './tape';
import { scanValue, skipSpace } from './values';

const EMPTY_OBJECT: u16 = 0x7d7b;
const TAB: u8 = 0x09;
const MISSING_FIELD = memory.data<i32>([0, -1, -1, 0]);
/** A cell that no kernel reads as a number. */
const NO_NUMBER = memory.data<u8>([0x78]);
/** The text and tape of this many records fit the processor's cache. */
const ROWS_PER_PASS: u32 = 128;
/** In a column's entry: how far into a row its key last was. */
const COLUMN_OFFSET = 24;

/** Writes the cells of several columns, and copies the short ones side by side to `out`. */
export function findJsonColumns(rows: u32, length: u32, columns: u32, count: u32, out: u32): void {
  for (let from: u32 = 0; from < length; from += ROWS_PER_PASS) {
    const to = min(from + ROWS_PER_PASS, length);
    for (let column = columns; column < columns + count * COLUMN_BYTES; column += COLUMN_BYTES) {
      findCells(rows, from, to, column);
      out = copyShortCells(load<u32>(column, COLUMN_STARTS), load<u32>(column, COLUMN_ENDS), from, to, out);
    }
  }
}

function findCells(rows: u32, row: u32, to: u32, column: u32): void {
  const key = load<u32>(column);
  const starts = load<u32>(column, COLUMN_STARTS);
  const ends = load<u32>(column, COLUMN_ENDS);
  const flags = load<u32>(column, COLUMN_FLAGS);
  const wanted = i32x4.splat(key | IS_LITERAL);
  const literal = i32x4.splat(IS_LITERAL);
  let sizes = i32x4.splat(0);
  let size = load<u32>(column, COLUMN_SIZE);
  let kind = load<u32>(column, COLUMN_KIND);
  let usualOffset = load<u32>(column, COLUMN_OFFSET);
  for (; row < to; row++) {
    // Four rows at a time, while the key is where it last was and no value is nested.
    for (; kind !== 0 && row + 4 <= to; row += 4) {
      const at = rows + row * ROW_BYTES;
      const first = fieldAt(at, usualOffset);
      const second = fieldAt(at + ROW_BYTES, usualOffset);
      const third = fieldAt(at + 2 * ROW_BYTES, usualOffset);
      const fourth = fieldAt(at + 3 * ROW_BYTES, usualOffset);
      const early = v128.shuffle<i32>(first, second, 0, 4, 1, 5);
      const late = v128.shuffle<i32>(third, fourth, 0, 4, 1, 5);
      const keys = v128.shuffle<i64>(early, late, 0, 2);
      if (v128.any_true(v128.xor(v128.or(keys, literal), wanted))) break;
      const start = v128.shuffle<i64>(early, late, 1, 3);
      const earlyEnds = v128.shuffle<i32>(first, second, 2, 6, 3, 7);
      const end = v128.shuffle<i64>(earlyEnds, v128.shuffle<i32>(third, fourth, 2, 6, 3, 7), 0, 2);
      const wideFlags = v128.and(keys, literal);
      const halfFlags = i16x8.narrow_i32x4_u(wideFlags, wideFlags);
      v128.store(starts + (row << 2), start);
      v128.store(ends + (row << 2), end);
      store<i32>(flags + row, i32x4.extract_lane(i8x16.narrow_i16x8_u(halfFlags, halfFlags), 0));
      sizes = i32x4.add(sizes, i32x4.sub(end, start));
    }
    if (row === to) break;
    const first = load<u32>(rows + row * ROW_BYTES, ROW_FIELDS);
    const last = load<u32>(rows + row * ROW_BYTES, ROW_FIELDS_END);
    let field = first + usualOffset;
    if (field >= last || keyOf(field) !== key) {
      for (field = first; field < last && keyOf(field) !== key; ) field += FIELD_BYTES;
      if (field < last) usualOffset = field - first;
      else field = u32(MISSING_FIELD);
    }
    if (load<u32>(field) !== 0) kind |= load<u32>(field) & IS_NESTED ? HAS_NESTED_CELLS : HAS_CELLS;
    size += load<u32>(field, FIELD_END) - load<u32>(field, FIELD_START);
    store<i32>(starts + (row << 2), load<i32>(field, FIELD_START));
    store<i32>(ends + (row << 2), load<i32>(field, FIELD_END));
    store<u8>(flags + row, load<u32>(field) & IS_LITERAL);
  }
  size += i32x4.extract_lane(sizes, 0) + i32x4.extract_lane(sizes, 1);
  store<u32>(column, size + i32x4.extract_lane(sizes, 2) + i32x4.extract_lane(sizes, 3), COLUMN_SIZE);
  store<u32>(column, kind, COLUMN_KIND);
  store<u32>(column, usualOffset, COLUMN_OFFSET);
}

/** The three words of the field that lies `offset` bytes into a row, and one more. */
@inline
function fieldAt(row: u32, offset: u32): v128 {
  const field = load<u32>(row, ROW_FIELDS) + offset;
  return v128.load(select<u32>(field, u32(MISSING_FIELD), field < load<u32>(row, ROW_FIELDS_END)));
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

/**
 * As CSV's `moments` if `kind` is not negative, and otherwise as its `numbers`. Gives twice the count of unusual cells,
 * plus 1 if `metOddForm` was ever true.
 */
export function readJsonNumbers(starts: u32, ends: u32, length: u32, out: u32, kind: i32, scale: i32): u32 {
  configure(NO_BYTE, NO_BYTE, NO_BYTE, 0, 0, false);
  let result: u32 = 0;
  for (let row: u32 = 0; row < length; row += ROWS_PER_PASS) {
    const count = min<u32>(length - row, ROWS_PER_PASS);
    // Each number takes the place of its cell's start and bound.
    const cells = out + (row << 3);
    writeCsvCells(starts + (row << 2), ends + (row << 2), count, cells);
    if (kind >= 0) result += moments(cells, 8, cells + 4, 8, false, count, cells, kind) << 1;
    else result = (result + (numbers(cells, 8, cells + 4, 8, false, count, cells, scale) << 1)) | u32(metOddForm());
  }
  return result;
}

/** To CSV an empty cell is NULL, so "" needs a stand-in. */
@inline
function writeCsvCells(starts: u32, ends: u32, length: u32, out: u32): void {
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
}

/** Writes each cell of the wanted kind as a line, and `{}` for any other. Gives the end, after which it puts zeros. */
export function cellsToLines(bytes: u32, starts: u32, ends: u32, kinds: u32, wanted: u8, length: u32, out: u32): u32 {
  const feeds = i8x16.splat(LINE_FEED);
  const returns = i8x16.splat(RETURN);
  const tabs = i8x16.splat(TAB);
  for (let row: u32 = 0; row < length; row++) {
    let size: u32 = 2;
    store<u16>(out, EMPTY_OBJECT);
    if (load<u8>(kinds + row) === wanted) {
      const start = load<u32>(starts + (row << 2));
      size = load<u32>(ends + (row << 2)) - start;
      for (let done: u32 = 0; done < size; done += 16) {
        const text = v128.load(bytes + start + done);
        // Like a line end, a tab is white space between tokens, and a fault within a string.
        v128.store(out + done, v128.bitselect(tabs, text, v128.or(i8x16.eq(text, feeds), i8x16.eq(text, returns))));
      }
    }
    out += size;
    store<u8>(out++, LINE_FEED);
  }
  memory.fill(out, 0, 32);
  return out;
}

/**
 * Writes the items of the arrays that `cellsToLines` left at `at`, as a column's cells, and the offset of each array's
 * first. An array that is not valid, or whose items go beyond `mostItems`, gets none and becomes UNKNOWN.
 */
export function scanJsonItems(
  at: u32,
  kinds: u32,
  length: u32,
  mostItems: u32,
  offsets: u32,
  starts: u32,
  ends: u32,
  flags: u32,
): void {
  let count: u32 = 0;
  for (let row: u32 = 0; row < length; row++, at++) {
    store<u32>(offsets + (row << 2), count);
    if (load<u8>(kinds + row) !== ARRAY) {
      at += 2;
      continue;
    }
    let next = count;
    let isValid = true;
    at = skipSpace(at + 1);
    if (load<u8>(at) !== 0x5d) {
      while (true) {
        const end = next < mostItems ? scanValue(at, rootKey, 1, false) : 0;
        isValid = end !== 0;
        if (!isValid) break;
        const isString = load<u8>(at) === 0x22;
        const isNull = load<u32>(at) === NULL_WORD;
        store<i32>(starts + (next << 2), isString ? stringStart : isNull ? -1 : at);
        store<i32>(ends + (next << 2), isString ? stringEnd : isNull ? -1 : end);
        store<u8>(flags + next++, u8(!isString));
        at = inline.always(skipSpace(end));
        if (load<u8>(at) !== 0x2c) break;
        at = inline.always(skipSpace(at + 1));
      }
    }
    if (isValid && load<u8>(at) === 0x5d && load<u8>(at + 1) === LINE_FEED) count = next;
    else store<u8>(kinds + row, UNKNOWN);
    while (load<u8>(at) !== LINE_FEED) at++;
  }
  store<u32>(offsets + (length << 2), count);
}
