import { csv } from '../csv/format.js';
import type { Format } from '../format.js';

export const xlsx: Format<'xlsx'> = {
  name: 'xlsx',
  extensions: ['.xlsx', '.xlsm'],
  reader: {
    kind: 'binary',
    signatures: ['PK\x03\x04'],
    open: async (source, options) => (await import('./open-workbook.js')).openWorkbook(source, options),
  },
  writer: {
    hasLines: false,
    isWorkbook: true,
    createEncoder: async ({ columns }) => (await import('./xlsx-encoder.js')).xlsxEncoder(columns),
    loadTableEncoder: async () => (await import('./xlsx-encoder.js')).SheetEncoder,
  },
  // A sheet is converted to CSV as it is read, and its valid records are copied from that text.
  copy: { ...csv.copy, format: csv.name },
};
