import type { TableEncoderClass } from '../encoder.js';
import type { Format } from '../format.js';

/** The writer and the copier of a format that is encoded from whole columns. */
export function columnarOutput(loadEncoder: () => Promise<TableEncoderClass>): Pick<Format, 'writer' | 'copy'> {
  return {
    writer: {
      hasLines: false,
      loadTableEncoder: loadEncoder,
      async createEncoder(output) {
        const { packedSchema, withPackedTable } = await import('./pack-batch.js');
        const schema = packedSchema(output);
        const encoder = new (await loadEncoder())(schema);
        return {
          encode: (batch) => withPackedTable(schema, batch, (table) => encoder.encode(table)),
          finish: () => encoder.finish(),
        };
      },
    },
    copy: {
      createCopier: async (first, { timezone }) =>
        new (await import('./typed-copier.js')).TypedCopier(first, timezone, await loadEncoder()),
    },
  };
}
