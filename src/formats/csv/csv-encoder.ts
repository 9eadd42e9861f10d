import { createReadStream } from 'node:fs';
import { pipeline } from 'node:stream';
import type { OutputColumn } from '../../data/column-batch.js';
import type { Encoder } from '../encoder.js';
import type { WrittenRow } from '../format.js';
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

export interface CsvRecord {
  /** With '' for NULL. */
  readonly record: WrittenRow;
  /** How many bytes of the file lie before the record's end. */
  readonly info: { readonly bytes: number };
}

/** Reads back a file that `csvEncoder` wrote. */
export async function* readCsvRecords(path: string): AsyncGenerator<CsvRecord> {
  const { parse } = await import('csv-parse');
  yield* pipeline(createReadStream(path), parse({ columns: true, info: true, bom: true }), () => {});
}

export async function* readCsvRows(path: string): AsyncGenerator<WrittenRow> {
  for await (const { record } of readCsvRecords(path)) yield record;
}
