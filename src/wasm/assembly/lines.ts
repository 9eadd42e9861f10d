// Writes the lines of a CSV or JSON Lines file from columns, for formats/line-encoder.ts.
// A slot is six words: where its prefix lies and its size, the kind of cell, and then the column's values, offsets and
// null bitmap. A dictionary has its picks in the place of the bitmap, and its values are already encoded.

import { APOSTROPHE, copy, LINE_FEED, QUOTE, RETURN, writeDigits, writeJson } from './text';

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

@inline
function isNull(bitmap: u32, row: u32): bool {
  return bitmap !== 0 && (load<u8>(bitmap + (row >> 3)) & (1 << u8(row & 7))) === 0;
}

@inline
function needsQuotes(start: u32, end: u32): bool {
  for (let at = start; at < end; at += 16) {
    const text = v128.load(at);
    const marks = v128.or(i8x16.eq(text, i8x16.splat(QUOTE)), i8x16.eq(text, i8x16.splat(COMMA)));
    const breaks = v128.or(i8x16.eq(text, i8x16.splat(LINE_FEED)), i8x16.eq(text, i8x16.splat(RETURN)));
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
  for (let at = start; at < end; ) {
    const text = v128.load(at);
    v128.store(out, text);
    const plain = min<u32>(ctz(i8x16.bitmask(i8x16.eq(text, i8x16.splat(QUOTE))) | 0x10000), end - at);
    at += plain;
    out += plain;
    if (plain === 16 || at === end) continue;
    store<u8>(out, QUOTE, 1);
    at++;
    out += 2;
  }
  store<u8>(out, QUOTE);
  return out + 1;
}
