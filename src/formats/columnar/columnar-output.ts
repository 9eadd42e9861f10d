import type { Format } from '../format.js';
import type { TableEncoderClass } from './typed-copier.js';

/** The writer and the copier of a format that is encoded from Arrow tables. */
export function columnarOutput(loadEncoder: () => Promise<TableEncoderClass>): Pick<Format, 'writer' | 'copy'> {
  return {
    writer: {
      hasLines: false,
      async createEncoder(output) {
        const { arrowSchema, arrowTable } = await import('./build-columns.js');
        const schema = arrowSchema(output);
        const encoder = new (await loadEncoder())(schema);
        return { encode: (batch) => encoder.encode(arrowTable(schema, batch)), finish: () => encoder.finish!() };
      },
    },
    copy: {
      createCopier: async (first, { timezone }) =>
        new (await import('./typed-copier.js')).TypedCopier(first, timezone, await loadEncoder()),
    },
  };
}
