import type { Schema } from 'apache-arrow';
import type { Encoder } from '../encoder.js';
import { LineEncoder } from '../line-encoder.js';
import { csvField, csvLine, FORMULA_STARTS, isFormula } from './csv-text.js';

const MAY_BE_FORMULA = Uint8Array.from(
  { length: 256 },
  (_, byte) => +FORMULA_STARTS.includes(String.fromCharCode(byte)),
);

/** The same text as `csvLine` gives, made from bytes. */
export function csvEncoder(schema: Schema, escapeFormulas: boolean): Encoder {
  const names = schema.fields.map(({ name }) => name);
  return new LineEncoder({
    kind: 'csv',
    header: csvLine(names, escapeFormulas),
    prefixes: names.map((_, index) => (index === 0 ? '' : ',')),
    lineEnd: '\n',
    cell: (text) => csvField(text, escapeFormulas),
    ...(escapeFormulas && { marks: formulaMarks }),
  });
}

function formulaMarks(bytes: Buffer, offsets: Int32Array): Uint8Array | undefined {
  let marks: Uint8Array | undefined;
  for (let row = 0; row < offsets.length - 1; row++) {
    const start = offsets[row]!;
    if (start === offsets[row + 1] || MAY_BE_FORMULA[bytes[start]!] === 0) continue;
    marks ??= new Uint8Array(offsets.length);
    marks[row] = +isFormula(bytes.toString('latin1', start, offsets[row + 1]));
  }
  return marks;
}
