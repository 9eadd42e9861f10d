import type { Format } from '../format.js';
import type { CsvSpec } from './syntax.js';

export const csv: Format<'csv'> = {
  name: 'csv',
  extensions: ['.csv'],
  reader: { kind: 'text', open: async (text, options) => (await import('./open-table.js')).openTable(text, options) },
  createDecoder: async (spec) => (await import('./csv-decoder.js')).createCsvDecoder(spec as CsvSpec),
  writer: {
    hasLines: true,
    isPlainText: true,
    createEncoder: async ({ columns }, escapeFormulas) =>
      (await import('./csv-encoder.js')).csvEncoder(columns, escapeFormulas),
    readRows: async (path) => (await import('./csv-encoder.js')).readCsvRows(path),
  },
  copy: { createCopier: async (first, { notify }) => (await import('./csv-copier.js')).csvCopier(first, notify) },
};

export const tsv: Format<'tsv'> = {
  name: 'tsv',
  extensions: ['.tsv', '.tab'],
  reader: csv.reader,
  copy: { ...csv.copy, group: csv.name },
};
