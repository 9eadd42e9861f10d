// Reads one column off the tape. Results go to fixed places, from which the caller copies them.
import { moments } from '../csv/moments';
import { numbers } from '../csv/numbers';
import { FIELD_WORDS, FIELDS_AT, KIND_NESTED, NUMBERS_AT, ROWS_AT, SPANS_AT } from './codes';

/** A cell that no kernel reads as a number. */
const NO_NUMBER = memory.data<u8>([0x78]);

/** Notes each record's field with this key, or 0, and counts those found. Like a row, a field is a word's index. */
export function findFields(key: u32, length: u32): u32 {
  let found: u32 = 0;
  let usualOffset: u32 = 0;
  for (let row: u32 = 0; row < length * 4; row += 4) {
    const first = load<u32>(row, ROWS_AT);
    const end = load<u32>(row, ROWS_AT + 4);
    let field = first + usualOffset;
    if (field >= end || load<u32>(field << 2) !== key) {
      for (field = first; field < end && load<u32>(field << 2) !== key; ) field += FIELD_WORDS;
      if (field === end) field = 0;
      else usualOffset = field - first;
    }
    store<u32>(row, field, FIELDS_AT);
    found += u32(field !== 0);
  }
  return found;
}

/** Writes the fields' starts, then their ends. False if a value is nested, since that must first be made compact. */
export function writeSpans(length: u32): bool {
  for (let row: u32 = 0; row < length * 4; row += 4) {
    const entry = load<u32>(row, FIELDS_AT) << 2;
    if (entry !== 0 && load<u32>(entry, 12) === KIND_NESTED) return false;
    store<i32>(row, entry === 0 ? -1 : load<i32>(entry, 4), SPANS_AT);
    store<i32>(row + length * 4, entry === 0 ? -1 : load<i32>(entry, 8), SPANS_AT);
  }
  return true;
}

/** Lays the fields out as CSV cells, in which an empty one is NULL and a quote is no part of the value. */
function writeCells(length: u32): void {
  for (let row: u32 = 0; row < length; row++) {
    const entry = load<u32>(row << 2, FIELDS_AT) << 2;
    let start = entry === 0 ? -1 : load<i32>(entry, 4);
    let end = load<i32>(entry, 8);
    if (start < 0 || start === end || load<u8>(start) <= 0x22) {
      end = i32(NO_NUMBER) + i32(start >= 0);
      start = i32(NO_NUMBER);
    }
    store<i32>(row << 3, start, SPANS_AT);
    store<i32>(row << 3, end + 1, SPANS_AT + 4);
  }
}

export function readNumbers(length: u32, scale: i32): u32 {
  writeCells(length);
  return numbers(SPANS_AT, 8, SPANS_AT + 4, 8, false, length, NUMBERS_AT, scale);
}

export function readMoments(length: u32, kind: i32): u32 {
  writeCells(length);
  return moments(SPANS_AT, 8, SPANS_AT + 4, 8, false, length, NUMBERS_AT, kind);
}
