import type { Schema } from 'apache-arrow/schema';
import type { Encoder } from './encoder.js';
import { LineEncoder } from './lines.js';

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

function writeText(out: Uint8Array, cellStart: number, bytes: Buffer, start: number, end: number): number {
  let at = cellStart;
  out[at++] = QUOTE;
  for (let index = start; index < end; index++) {
    const byte = bytes[index]!;
    if (byte >= 0x20 && byte !== QUOTE && byte !== BACKSLASH) out[at++] = byte;
    else {
      const escaped = ESCAPES[byte]!;
      for (let place = 0; place < escaped.length; place++) out[at++] = escaped[place]!;
    }
  }
  out[at++] = QUOTE;
  return at;
}
