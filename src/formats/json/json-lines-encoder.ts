import type { Schema } from 'apache-arrow';
import type { Encoder } from '../encoder.js';
import { LineEncoder } from '../line-encoder.js';

export function jsonLinesEncoder(schema: Schema): Encoder {
  return new LineEncoder({
    kind: 'json',
    header: '',
    prefixes: schema.fields.map(({ name }, index) => `${index === 0 ? '{' : ','}${JSON.stringify(name)}:`),
    lineEnd: '}\n',
    cell: (text) => JSON.stringify(text),
  });
}
