import type { ColumnBatch } from '../data/column-batch.js';
import { cellIn, columnData } from '../data/column-batch.js';
import type { InvalidRow } from '../data/invalid-row.js';
import { EXPORT_COLUMNS } from '../data/invalid-row.js';
import type { OutputSchema } from '../formats/encoder.js';

export const EXPORT_SCHEMA: OutputSchema = {
  columns: EXPORT_COLUMNS,
  metadata: new Map([['rowgate.export.version', '1']]),
};

/** A reader for each column, as looking a field up by a variable name costs several times as much. */
const READERS: Record<keyof InvalidRow, (row: InvalidRow) => string | number | null> = {
  TABLE_PATH: (row) => row.TABLE_PATH,
  PROCESSING_TIME: (row) => row.PROCESSING_TIME.getTime(),
  PROCESSING_ID: (row) => row.PROCESSING_ID,
  CONFIGURATION_ID: (row) => row.CONFIGURATION_ID,
  RECORD_ID: (row) => row.RECORD_ID,
  RULE_NAME: (row) => row.RULE_NAME,
  ATTRIBUTE: (row) => row.ATTRIBUTE,
  INVALID_VALUE: (row) => row.INVALID_VALUE,
  SCORE: (row) => row.SCORE,
  EXPLANATION: (row) => row.EXPLANATION,
  ADDITIONAL_ATTRIBUTES: (row) => row.ADDITIONAL_ATTRIBUTES,
  TABLE_NAME: (row) => row.TABLE_NAME,
  SEVERITY: (row) => row.SEVERITY,
  RECORD_NUMBER: (row) => row.RECORD_NUMBER,
  LINE_NUMBER: (row) => row.LINE_NUMBER,
};

/** Converts row objects to a batch of columns. */
export function exportBatch(rows: readonly InvalidRow[]): ColumnBatch {
  return { length: rows.length, columns: EXPORT_COLUMNS.map(({ name }) => columnData(rows.map(READERS[name]))) };
}

/** The PROCESSING_ID of a batch's first row. The batch must not be empty. */
export function processingIdOf({ columns }: ColumnBatch): unknown {
  return cellIn(columns[EXPORT_COLUMNS.findIndex(({ name }) => name === 'PROCESSING_ID')]!, 0);
}

/** Estimates a row's size from the fields whose length varies most. */
export function estimateSize(row: InvalidRow): number {
  const values = (row.INVALID_VALUE?.length ?? 0) + (row.ADDITIONAL_ATTRIBUTES?.length ?? 0);
  return values + (row.RECORD_ID?.length ?? 0) + row.EXPLANATION.length;
}
