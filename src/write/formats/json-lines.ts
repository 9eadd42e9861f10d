import type { Schema } from 'apache-arrow';
import type { Encoder } from './encoder.js';
import { LineEncoder } from './lines.js';
import { hasByte, hasByteBelow } from './words.js';

const SPACE = 0x20;
const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const ESCAPES = Array.from({ length: BACKSLASH + 1 }, (_, byte) =>
  Buffer.from(JSON.stringify(String.fromCharCode(byte)).slice(1, -1)),
);

export function jsonLinesEncoder(schema: Schema): Encoder {
  return new LineEncoder({
    header: '',
    prefixes: schema.fields.map(({ name }, index) => `${index === 0 ? '{' : ','}${JSON.stringify(name)}:`),
    lineEnd: '}\n',
    nullCell: 'null',
    growth: '\\u0000'.length,
    writeText,
  });
}

function writeText(out: DataView, cellStart: number, text: DataView, start: number, end: number): number {
  let at = cellStart;
  let index = start;
  out.setUint8(at++, QUOTE);
  for (; index + 4 <= end; index += 4, at += 4) {
    const word = text.getInt32(index, true);
    if (hasByte(word, QUOTE) | hasByte(word, BACKSLASH) | hasByteBelow(word, SPACE)) break;
    out.setInt32(at, word, true);
  }
  for (; index < end; index++) {
    const byte = text.getUint8(index);
    if (byte >= SPACE && byte !== QUOTE && byte !== BACKSLASH) out.setUint8(at++, byte);
    else {
      const escaped = ESCAPES[byte]!;
      for (let place = 0; place < escaped.length; place++) out.setUint8(at++, escaped[place]!);
    }
  }
  out.setUint8(at++, QUOTE);
  return at;
}
