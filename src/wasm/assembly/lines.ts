// Writes the lines of a CSV or JSON Lines file from columns, for formats/line-encoder.ts.
// A slot is six words: where its prefix lies and its size, the kind of cell, and then the column's values, offsets and
// null bitmap. A dictionary has its picks in the place of the bitmap, and its values are already encoded.

import { APOSTROPHE, copy, LINE_FEED, QUOTE, RETURN, writeDigits, writeJson } from './text/write';

const SLOT_BYTES = 24;
const NO_CELL = 0;
const NUMBER = 1;
const DICTIONARY = 2;
const JSON_TEXT = 3;
/** CSV in which a cell that a spreadsheet might run gets a leading apostrophe. Kind 4 is CSV without that. */
const GUARDED_TEXT = 5;

const COMMA: u8 = 0x2c;
const PLUS: u8 = 0x2b;
const MINUS: u8 = 0x2d;
const NULL_WORD = 0x6c6c756e;
/** V8 builds a literal vector anew at each use, which costs more than loading it. */
const MARKS = memory.data<u8>([QUOTE, COMMA, LINE_FEED, RETURN]);
/** For each set of places among eight bytes, the shuffle that doubles the bytes there. */
const DOUBLINGS = memory.data(4096, 16);

fillDoublings();

/** Writes a line for each row from `row` up to `end`. NULL is `null` with `writesNull`, and otherwise nothing. */
export function writeLines(slots: u32, slotCount: u32, row: u32, end: u32, writesNull: bool, out: u32): u32 {
  const nullSize: u32 = writesNull ? 4 : 0;
  for (; row < end; row++) {
    for (let slot = slots; slot < slots + slotCount * SLOT_BYTES; slot += SLOT_BYTES) {
      out = copy(load<u32>(slot), load<u32>(slot, 4), out);
      const kind = load<u32>(slot, 8);
      const values = load<u32>(slot, 12);
      const offsets = load<u32>(slot, 16);
      const nulls = load<u32>(slot, 20);
      if (kind === NO_CELL) continue;
      if (kind === DICTIONARY) {
        const pick = offsets + (load<u32>(nulls + (row << 2)) << 2);
        out = copy(values + load<u32>(pick), load<u32>(pick, 4) - load<u32>(pick), out);
      } else if (kind === NUMBER ? isNaN(load<f64>(values + (row << 3))) : isNull(nulls, row)) {
        store<u32>(out, NULL_WORD);
        out += nullSize;
      } else if (kind === NUMBER) {
        const value = load<f64>(values + (row << 3));
        if (value < 0) store<u8>(out++, MINUS);
        out = writeDigits(u64(i64(abs(value))), 1, out);
      } else {
        const start = values + load<u32>(offsets + (row << 2));
        const stop = values + load<u32>(offsets + (row << 2), 4);
        out = kind === JSON_TEXT ? writeJson(start, stop, out) : writeCsv(start, stop, kind === GUARDED_TEXT, out);
      }
    }
  }
  return out;
}

const FIELD_BYTES = 28;
/** A field's cells need no quotes in CSV, and a JSON field is left out where a record lacks it. */
const IS_BARE = 1;
const MAY_BE_ABSENT = 2;

/**
 * Writes a line for each record, for formats/record-lines.ts, and in `bounds` where each ends. A field is seven words:
 * where its prefix lies and its size, its flags, its spans, and a byte for each row that is 1 for a JSON literal.
 */
export function writeRecords(fields: u32, fieldCount: u32, length: u32, isJson: bool, text: u32, bounds: u32): void {
  let out = text;
  store<u32>(bounds, 0);
  for (let row: u32 = 0; row < length; row++) {
    const line = out;
    for (let field = fields; field < fields + fieldCount * FIELD_BYTES; field += FIELD_BYTES) {
      const flags = load<u32>(field, 8);
      const from = load<i32>(load<u32>(field, 16) + (row << 2));
      const start = load<u32>(field, 12) + from;
      const end = load<u32>(field, 12) + load<u32>(load<u32>(field, 20) + (row << 2));
      if (!isJson) {
        store<u8>(out, COMMA);
        out += u32(field !== fields);
        if (from >= 0) out = flags & IS_BARE ? copy(start, end - start, out) : writeCsv(start, end, false, out);
        continue;
      }
      const isLiteral = load<u8>(load<u32>(field, 24) + row) !== 0;
      if (from < 0 && flags & MAY_BE_ABSENT && !isLiteral) continue;
      out = copy(load<u32>(field), load<u32>(field, 4), out);
      store<u32>(out, NULL_WORD);
      out = from < 0 ? out + 4 : isLiteral ? writeLiteral(start, end, out) : writeJson(start, end, out);
    }
    if (isJson) {
      // The brace takes the place of the first field's comma.
      store<u8>(line, 0x7b);
      out = max(out, line + 1);
      store<u8>(out++, 0x7d);
    }
    store<u8>(out++, LINE_FEED);
    store<u32>(bounds + (row << 2), out - text, 4);
  }
}

/** An array or object may have been spread over lines. JSON has a control character only as white space. */
@inline
function writeLiteral(start: u32, end: u32, out: u32): u32 {
  for (let done: u32 = 0; done < end - start; done += 16) v128.store(out + done, i8x16.max_u(v128.load(start + done), i8x16.splat(0x20)));
  return out + end - start;
}

@inline
function isNull(bitmap: u32, row: u32): bool {
  return bitmap !== 0 && (load<u8>(bitmap + (row >> 3)) & (1 << u8(row & 7))) === 0;
}

@inline
export function needsQuotes(start: u32, end: u32): bool {
  for (let at = start; at < end; at += 16) {
    const text = v128.load(at);
    const marks = v128.or(i8x16.eq(text, v128.load8_splat(MARKS)), i8x16.eq(text, v128.load8_splat(MARKS, 1)));
    const breaks = v128.or(i8x16.eq(text, v128.load8_splat(MARKS, 2)), i8x16.eq(text, v128.load8_splat(MARKS, 3)));
    const found = i8x16.bitmask(v128.or(marks, breaks));
    if (found) return at + ctz(found) < end;
  }
  return start === end;
}

/** The same answer as `isFormula` in formats/csv/csv-text.ts: a sign is harmless before a plain number, or alone. */
function isFormula(start: u32, end: u32): bool {
  const first = load<u8>(start);
  if (first !== PLUS && first !== MINUS)
    return first === 0x3d || first === 0x40 || first === 0x09 || first === RETURN || first === LINE_FEED;
  if (start + 1 === end) return false;
  let at = passDigits(start + 1, end);
  let digits = at - start - 1;
  if (at < end && (load<u8>(at) === 0x2e || load<u8>(at) === COMMA)) {
    const fraction = at + 1;
    at = passDigits(fraction, end);
    digits += at - fraction;
  }
  if (digits === 0 || at === end) return digits === 0;
  if ((load<u8>(at++) | 0x20) !== 0x65) return true;
  if (at < end && (load<u8>(at) === PLUS || load<u8>(at) === MINUS)) at++;
  return at === end || passDigits(at, end) !== end;
}

function passDigits(at: u32, end: u32): u32 {
  while (at < end && u32(load<u8>(at)) - 0x30 <= 9) at++;
  return at;
}

@inline
function writeCsv(start: u32, end: u32, isGuarded: bool, out: u32): u32 {
  const isQuoted = needsQuotes(start, end);
  if (isQuoted) store<u8>(out++, QUOTE);
  if (isGuarded && start < end && load<u8>(start) <= 0x40 && isFormula(start, end)) store<u8>(out++, APOSTROPHE);
  if (!isQuoted) return copy(start, end - start, out);
  // Eight bytes at a time, with no branch on where the quotes are.
  const quotes = v128.load8_splat(MARKS);
  for (let at = start; at < end; at += 8) {
    const text = v128.load64_zero(at);
    const size = min<u32>(end - at, 8);
    const found = i8x16.bitmask(i8x16.eq(text, quotes)) & ((1 << size) - 1);
    v128.store(out, i8x16.swizzle(text, v128.load(found << 4, DOUBLINGS)));
    out += size + popcnt(found);
  }
  store<u8>(out, QUOTE);
  return out + 1;
}

function fillDoublings(): void {
  for (let found: u32 = 0; found < 256; found++) {
    for (let place: u32 = 0, out = found << 4; place < 8; place++) {
      store<u8>(out++, place, DOUBLINGS);
      if ((found >> place) & 1) store<u8>(out++, place, DOUBLINGS);
    }
  }
}
