import { columnarOutput } from '../columnar/columnar-output.js';
import type { Format } from '../format.js';
import type { ParquetSpec } from './parquet-decoder.js';

export const parquet: Format<'parquet'> = {
  name: 'parquet',
  extensions: ['.parquet'],
  reader: {
    kind: 'binary',
    signatures: ['PAR1\x15'],
    open: async (source, options) => (await import('./open-parquet.js')).openParquet(source, options),
  },
  createDecoder: async (spec) => (await import('./parquet-decoder.js')).createParquetDecoder(spec as ParquetSpec),
  ...columnarOutput(async () => (await import('./parquet-encoder.js')).ParquetEncoder),
};
