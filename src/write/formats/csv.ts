import type { Schema } from 'apache-arrow/schema';
import { csvLine, FORMULA_STARTS, isFormula } from '../csv-text.js';
import type { Encoder } from './encoder.js';
import { LineEncoder } from './lines.js';

const QUOTE = 0x22;
const APOSTROPHE = 0x27;
const NEEDS_QUOTES = byteSet('",\n\r');
const MAY_BE_FORMULA = byteSet(FORMULA_STARTS);

/** The same text as `csvLine` gives, made from bytes. */
export function csvEncoder(schema: Schema, escapeFormulas: boolean): Encoder {
  const names = schema.fields.map(({ name }) => name);
  return new LineEncoder({
    header: csvLine(names, escapeFormulas),
    prefixes: names.map((_, index) => (index === 0 ? '' : ',')),
    lineEnd: '\n',
    nullCell: '',
    growth: 2,
    writeText(out, cellStart, bytes, start, end): number {
      if (start === end) return writeQuoted(out, cellStart, bytes, start, end, false);
      const marked =
        escapeFormulas && MAY_BE_FORMULA[bytes[start]!] === 1 && isFormula(bytes.toString('latin1', start, end));
      let at = cellStart;
      if (marked) out[at++] = APOSTROPHE;
      for (let index = start; index < end; index++) {
        const byte = bytes[index]!;
        if (NEEDS_QUOTES[byte] === 1) return writeQuoted(out, cellStart, bytes, start, end, marked);
        out[at++] = byte;
      }
      return at;
    },
  });
}

function writeQuoted(
  out: Uint8Array,
  cellStart: number,
  bytes: Buffer,
  start: number,
  end: number,
  marked: boolean,
): number {
  let at = cellStart;
  out[at++] = QUOTE;
  if (marked) out[at++] = APOSTROPHE;
  for (let index = start; index < end; index++) {
    const byte = bytes[index]!;
    out[at++] = byte;
    if (byte === QUOTE) out[at++] = QUOTE;
  }
  out[at++] = QUOTE;
  return at;
}

function byteSet(characters: string): Uint8Array {
  const set = new Uint8Array(256);
  for (const byte of Buffer.from(characters)) set[byte] = 1;
  return set;
}
