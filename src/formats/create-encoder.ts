import { extname } from 'node:path';
import type { Encoder, OutputSchema } from './encoder.js';

const FORMATS = ['csv', 'jsonl', 'arrow', 'parquet'] as const;
export type FileFormat = (typeof FORMATS)[number];

export function formatOfExtension(path: string): FileFormat | undefined {
  const extension = extname(path).slice(1).toLowerCase();
  return FORMATS.find((format) => format === extension);
}

export async function createEncoder(
  format: FileFormat,
  output: OutputSchema,
  escapeFormulas: boolean,
): Promise<Encoder> {
  if (format === 'csv') return (await import('./csv/csv-encoder.js')).csvEncoder(output.columns, escapeFormulas);
  if (format === 'jsonl') return (await import('./json/json-lines-encoder.js')).jsonLinesEncoder(output.columns);
  const { arrowSchema, arrowTable } = await import('./columnar/build-columns.js');
  const schema = arrowSchema(output);
  const encoder =
    format === 'arrow'
      ? new (await import('./arrow/arrow-encoder.js')).ArrowFileEncoder(schema)
      : new (await import('./parquet/parquet-encoder.js')).ParquetEncoder(schema);
  return { encode: (batch) => encoder.encode(arrowTable(schema, batch)), finish: () => encoder.finish() };
}
