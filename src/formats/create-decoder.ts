import { createCsvDecoder } from './csv/csv-decoder.js';
import type { CsvSpec } from './csv/dialect.js';
import type { Decoder, DecoderSpec } from './input.js';

/** A decoder reuses its memory: decoding a block ends the loan of the batch before it. */
export async function createDecoder(spec: DecoderSpec): Promise<Decoder> {
  if (spec.format === 'csv') return createCsvDecoder(spec as CsvSpec);
  return (await import('./json/json-lines-decoder.js')).createJsonLinesDecoder(spec);
}
