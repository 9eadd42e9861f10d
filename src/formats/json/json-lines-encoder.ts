import type { OutputColumn } from '../../data/column-batch.js';
import type { Encoder } from '../encoder.js';
import { LineEncoder } from '../line-encoder.js';

export function jsonLinesEncoder(columns: readonly OutputColumn[]): Encoder {
  return new LineEncoder(columns, {
    kind: 'json',
    header: '',
    prefixes: columns.map(({ name }, index) => `${index === 0 ? '{' : ','}${JSON.stringify(name)}:`),
    lineEnd: '}\n',
    cell: (text) => JSON.stringify(text),
  });
}
