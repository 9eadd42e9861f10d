import type { Schema } from 'apache-arrow';
import { csvLine, FORMULA_STARTS, isFormula } from '../csv-text.js';
import type { Encoder } from './encoder.js';
import { LineEncoder } from './lines.js';
import { hasByte, hasByteBelow } from './words.js';

const QUOTE = 0x22;
const APOSTROPHE = 0x27;
const COMMA = 0x2c;
const POINT = 0x2e;
const LINE_FEED = 0x0a;
const RETURN = 0x0d;
const MAY_BE_FORMULA = Uint8Array.from(
  { length: 256 },
  (_, byte) => +FORMULA_STARTS.includes(String.fromCharCode(byte)),
);

/** The same text as `csvLine` gives, made from bytes. */
export function csvEncoder(schema: Schema, escapeFormulas: boolean): Encoder {
  const names = schema.fields.map(({ name }) => name);
  return new LineEncoder({
    header: csvLine(names, escapeFormulas),
    prefixes: names.map((_, index) => (index === 0 ? '' : ',')),
    lineEnd: '\n',
    nullCell: '',
    growth: 2,
    writeText(out, at, text, start, end): number {
      if (start === end) return writeQuoted(out, at, text, start, end, false);
      const marked = escapeFormulas && MAY_BE_FORMULA[text.getUint8(start)] === 1 && spellsFormula(text, start, end);
      if (marked) out.setUint8(at, APOSTROPHE);
      const bareEnd = writeBare(out, marked ? at + 1 : at, text, start, end);
      return bareEnd >= 0 ? bareEnd : writeQuoted(out, at, text, start, end, marked);
    },
  });
}

/** Returns -1 on meeting a byte that needs quotes. */
function writeBare(out: DataView, cellStart: number, text: DataView, start: number, end: number): number {
  const shift = cellStart - start;
  let index = start;
  for (; index + 4 <= end; index += 4) {
    const word = text.getInt32(index, true);
    if (hasByte(word, QUOTE) | hasByte(word, COMMA) | hasByteBelow(word, RETURN + 1)) break;
    out.setInt32(index + shift, word, true);
  }
  for (; index < end; index++) {
    const byte = text.getUint8(index);
    if (byte === QUOTE || byte === COMMA || byte === LINE_FEED || byte === RETURN) return -1;
    out.setUint8(index + shift, byte);
  }
  return end + shift;
}

function writeQuoted(
  out: DataView,
  cellStart: number,
  text: DataView,
  start: number,
  end: number,
  marked: boolean,
): number {
  let at = cellStart;
  let index = start;
  out.setUint8(at++, QUOTE);
  if (marked) out.setUint8(at++, APOSTROPHE);
  for (; index + 4 <= end; index += 4, at += 4) {
    const word = text.getInt32(index, true);
    if (hasByte(word, QUOTE)) break;
    out.setInt32(at, word, true);
  }
  for (; index < end; index++) {
    const byte = text.getUint8(index);
    out.setUint8(at++, byte);
    if (byte === QUOTE) out.setUint8(at++, QUOTE);
  }
  out.setUint8(at++, QUOTE);
  return at;
}

function spellsFormula(text: DataView, start: number, end: number): boolean {
  if (isNegativeNumber(text, start, end)) return false;
  return isFormula(Buffer.from(text.buffer, text.byteOffset + start, end - start).toString('latin1'));
}

/** The common case, settled without making a string. */
function isNegativeNumber(text: DataView, start: number, end: number): boolean {
  let points = 0;
  for (let index = start + 1; index < end; index++) {
    const byte = text.getUint8(index);
    if (byte === POINT && index > start + 1) points++;
    else if (byte < 0x30 || byte > 0x39) return false;
  }
  return text.getUint8(start) === 0x2d && points <= 1;
}
