import type { OutputColumn } from '../../data/column-batch.js';
import type { Encoder } from '../encoder.js';
import { LineEncoder } from '../line-encoder.js';
import { csvField, csvLine } from './csv-text.js';

/** The same text as `csvLine` gives, made from bytes. */
export function csvEncoder(columns: readonly OutputColumn[], escapeFormulas: boolean): Encoder {
  const names = columns.map(({ name }) => name);
  return new LineEncoder(columns, {
    kind: escapeFormulas ? 'guarded csv' : 'csv',
    header: csvLine(names, escapeFormulas),
    prefixes: names.map((_, index) => (index === 0 ? '' : ',')),
    lineEnd: '\n',
    cell: (text) => csvField(text, escapeFormulas),
  });
}
