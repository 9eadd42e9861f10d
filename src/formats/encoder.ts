import { extname } from 'node:path';
import type { Schema, Table } from 'apache-arrow';

/** Arrow tables to a file's bytes. What a call returns may be overwritten by the next. */
export interface Encoder {
  /** What comes before the rows, in a format to which more rows can be appended. */
  readonly header?: Uint8Array;
  encode(table: Table): Uint8Array;
  finish?(): Uint8Array;
}

const FORMATS = ['csv', 'jsonl', 'arrow', 'parquet'] as const;
export type FileFormat = (typeof FORMATS)[number];

export function formatOfExtension(path: string): FileFormat | undefined {
  const extension = extname(path).slice(1).toLowerCase();
  return FORMATS.find((format) => format === extension);
}

export async function createEncoder(format: FileFormat, schema: Schema, escapeFormulas: boolean): Promise<Encoder> {
  switch (format) {
    case 'csv':
      return (await import('./csv/csv-encoder.js')).csvEncoder(schema, escapeFormulas);
    case 'jsonl':
      return (await import('./json/json-lines-encoder.js')).jsonLinesEncoder(schema);
    case 'arrow':
      return new (await import('./arrow/arrow-encoder.js')).ArrowFileEncoder(schema);
    case 'parquet':
      return new (await import('./parquet/parquet-encoder.js')).ParquetEncoder(schema);
  }
}
