// Scans the records of one batch. The globals hold only until the next `beginJsonScan`: a batch is scanned to its end
// in one go, and all that is read afterwards lies in its own arrays.
import { LINE_FEED, RETURN } from '../text/write';
import { FAULT_NO_SPACE, FAULT_NOT_OBJECT, FAULT_TRAILING, KEY_IS_USED, ROW_BYTES, ROW_END, ROW_FIELDS, ROW_FIELDS_END } from './codes';
import { fail, fault, faultAt } from './faults';
import { key, resetKeys, rootKey } from './keys';
import { NULL_WORD } from './scalars';
import { setScratch, stringEnd, stringStart } from './strings';
import { FIELD_BYTES, freeStart, keyOf, setFreeEnd, setFreeStart } from './tape';
import { resetValues, scanObject, scanValue, skipSpace } from './values';

const RECORD_SEPARATOR = 0x1e;
const BYTE_ORDER_MARK = 0xbfbbef;

let rows: u32 = 0;
let lines: u32 = 0;
let rowCount: u32 = 0;
let lineCount: u32 = 0;
/** Where the fields of the next row start. */
let nextFields: u32 = 0;
/** Where the last record's opening brace is, or should be. */
let recordAt: u32 = 0;

/** `lineArray` gets a word for each row. See `resetKeys` for `keyTable`. */
export function beginJsonScan(
  rowArray: u32,
  lineArray: u32,
  keyTable: u32,
  bucketCount: u32,
  hashSeed: u32,
  maxDepth: u32,
  maxFields: u32,
  isMultiline: bool,
): void {
  rows = rowArray;
  lines = lineArray;
  rowCount = lineCount = 0;
  resetKeys(keyTable, bucketCount, hashSeed);
  resetValues(maxDepth, maxFields, isMultiline);
}

/** New space for the tape and the keys, and for unescaped strings as many bytes as there is text left. */
export function giveJsonSpace(start: u32, end: u32, scratch: u32): void {
  nextFields = start;
  setFreeStart(start);
  setFreeEnd(end);
  setScratch(scratch);
}

/** Writes the counts of rows and lines, and then the last fault, its address, its record's address and its key. */
export function reportJsonScan(out: u32): void {
  store<u32>(out, rowCount);
  store<u32>(out, lineCount, 4);
  store<i32>(out, fault, 8);
  store<u32>(out, faultAt, 12);
  store<u32>(out, recordAt, 16);
  store<u32>(out, key, 20);
}

/**
 * Takes the lines that start before `stop` and are blank or hold one valid object. Gives the start of the first line
 * that it does not take, which is malformed, too long, cut off at `end`, or beyond `mostRows`.
 */
export function scanJsonLines(at: u32, stop: u32, end: u32, isLast: bool, mostRows: u32, mostBytes: u32): u32 {
  while (at < stop && rowCount < mostRows) {
    const first = load<u8>(at) === 0x7b ? at : skipLeader(at);
    const isBlank = first === end || isLineEnd(load<u8>(first));
    const after = isBlank ? first : scanRecord(first);
    if (after === 0) break;
    if (after < end && !isLineEnd(load<u8>(after))) {
      fail(FAULT_TRAILING, after);
      break;
    }
    // A last CR may be half of a CRLF.
    if (!isLast && after + u32(load<u8>(after) === RETURN) >= end) break;
    const next = min<u32>(after + 1 + u32(load<u16>(after) === 0x0a0d), end);
    if (next - at > mostBytes) break;
    if (!isBlank) addRow(at, next, lineCount, freeStart);
    lineCount++;
    at = next;
  }
  return at;
}

/** Takes the record from `start` to `end`, if it is one valid object. */
export function scanJsonRecord(start: u32, end: u32, line: u32): bool {
  const after = scanRecord(start);
  if (after >= end) addRow(start, end, line, freeStart);
  else if (after !== 0) fail(FAULT_TRAILING, after);
  return after >= end;
}

/** Adds a row with no fields. */
export function addMalformedJson(start: u32, end: u32, line: u32): void {
  addRow(start, end, line, nextFields);
  lineCount++;
}

/**
 * Takes each element of the cells' arrays as a row, and writes it as a cell too. `kinds` has 1 for each cell that may be
 * an array, and keeps it only for those that are one or NULL. False if the rows or the tape ran out of space.
 */
export function scanJsonElements(
  bytes: u32,
  cellStarts: u32,
  cellEnds: u32,
  kinds: u32,
  length: u32,
  mostRows: u32,
  offsets: u32,
  starts: u32,
  ends: u32,
  flags: u32,
): bool {
  for (let cell: u32 = 0; cell < length; cell++) {
    const first = rowCount;
    store<u32>(offsets + (cell << 2), first);
    const start = load<i32>(cellStarts + (cell << 2));
    if (start < 0) {
      store<u8>(kinds + cell, 1);
      continue;
    }
    const cellEnd = bytes + load<u32>(cellEnds + (cell << 2));
    let at = skipSpace(bytes + start);
    let isArray = load<u8>(kinds + cell) !== 0 && at < cellEnd && load<u8>(at) === 0x5b;
    if (isArray) at = skipSpace(at + 1);
    for (let hasMore = isArray && load<u8>(at) !== 0x5d; hasMore; ) {
      if (rowCount === mostRows) return false;
      const byte = load<u8>(at);
      setFreeStart(nextFields);
      const end = byte === 0x7b ? scanObject(at, rootKey, 2, true) : scanValue(at, rootKey, 1, false);
      if (end === 0 && fault === FAULT_NO_SPACE) return false;
      isArray = end !== 0 && end < cellEnd;
      if (!isArray) break;
      const isNull = load<u32>(at) === NULL_WORD;
      store<i32>(starts + (rowCount << 2), byte === 0x22 ? stringStart : isNull ? -1 : at);
      store<i32>(ends + (rowCount << 2), byte === 0x22 ? stringEnd : isNull ? -1 : end);
      store<u8>(flags + rowCount, u8(byte !== 0x22));
      addRow(at, end, cell, freeStart);
      at = inline.always(skipSpace(end));
      hasMore = load<u8>(at) === 0x2c;
      if (hasMore) at = inline.always(skipSpace(at + 1));
    }
    isArray = isArray && at < cellEnd && load<u8>(at) === 0x5d && skipSpace(at + 1) >= cellEnd;
    store<u8>(kinds + cell, u8(isArray));
    if (!isArray) rowCount = first;
  }
  store<u32>(offsets + (length << 2), rowCount);
  return true;
}

/** Marks the keys that the rows have. The others were met only in arrays, or in text that was not taken. */
export function markJsonKeys(): void {
  for (let row = rows; row < rows + rowCount * ROW_BYTES; row += ROW_BYTES) {
    const end = load<u32>(row, ROW_FIELDS_END);
    for (let field = load<u32>(row, ROW_FIELDS); field < end; field += FIELD_BYTES) {
      store<u32>(keyOf(field), 1, KEY_IS_USED);
    }
  }
}

/** Gives the address after the object and any spaces. */
@inline
function scanRecord(at: u32): u32 {
  recordAt = at;
  if (load<u8>(at) !== 0x7b) return fail(FAULT_NOT_OBJECT, at);
  setFreeStart(nextFields);
  let end = scanObject(at, rootKey, 1, true);
  while (end !== 0 && (load<u8>(end) === 0x20 || load<u8>(end) === 0x09)) end++;
  return end;
}

@inline
function addRow(start: u32, end: u32, line: u32, fieldsEnd: u32): void {
  const row = rows + rowCount * ROW_BYTES;
  store<u32>(row, start);
  store<u32>(row, end, ROW_END);
  store<u32>(row, nextFields, ROW_FIELDS);
  store<u32>(row, fieldsEnd, ROW_FIELDS_END);
  store<u32>(lines + (rowCount++ << 2), line);
  nextFields = fieldsEnd;
}

@inline
function isLineEnd(byte: u8): bool {
  return byte === LINE_FEED || byte === RETURN;
}

/** Besides spaces, joined files leave a byte order mark before a record, and JSON text sequences a separator. */
function skipLeader(start: u32): u32 {
  let at = start;
  while (true) {
    const byte = load<u8>(at);
    if (byte === 0x20 || byte === 0x09 || byte === RECORD_SEPARATOR) at++;
    else if ((load<u32>(at) & 0xffffff) === BYTE_ORDER_MARK) at += 3;
    else return at;
  }
}
