import type { Data, Table } from 'apache-arrow';
import { Field, Schema } from 'apache-arrow';
import { EXPORT_COLUMNS, type InvalidRow } from '../data/invalid-row.js';
import { ARROW_TYPES, int32Data, int64Data, tableOf, textData } from '../formats/columnar/build-columns.js';

export const EXPORT_SCHEMA = new Schema(
  EXPORT_COLUMNS.map(({ name, type }) => new Field(name, ARROW_TYPES[type], true)),
  new Map([['rowgate.export.version', '1']]),
);

/** A reader for each column, as looking a field up by a variable name costs several times as much. */
const BUILDERS: Record<keyof InvalidRow, (rows: readonly InvalidRow[]) => Data> = {
  TABLE_PATH: (rows) => textData(rows.map((row) => row.TABLE_PATH)),
  PROCESSING_TIME: (rows) =>
    int64Data(
      rows.map((row) => row.PROCESSING_TIME.getTime()),
      'instant',
    ),
  PROCESSING_ID: (rows) => textData(rows.map((row) => row.PROCESSING_ID)),
  CONFIGURATION_ID: (rows) => textData(rows.map((row) => row.CONFIGURATION_ID)),
  RECORD_ID: (rows) => textData(rows.map((row) => row.RECORD_ID)),
  RULE_NAME: (rows) => textData(rows.map((row) => row.RULE_NAME)),
  ATTRIBUTE: (rows) => textData(rows.map((row) => row.ATTRIBUTE)),
  INVALID_VALUE: (rows) => textData(rows.map((row) => row.INVALID_VALUE)),
  SCORE: (rows) => int32Data(rows.map((row) => row.SCORE)),
  EXPLANATION: (rows) => textData(rows.map((row) => row.EXPLANATION)),
  ADDITIONAL_ATTRIBUTES: (rows) => textData(rows.map((row) => row.ADDITIONAL_ATTRIBUTES)),
  TABLE_NAME: (rows) => textData(rows.map((row) => row.TABLE_NAME)),
  SEVERITY: (rows) => textData(rows.map((row) => row.SEVERITY)),
  RECORD_NUMBER: (rows) =>
    int64Data(
      rows.map((row) => row.RECORD_NUMBER),
      'bigint',
    ),
  LINE_NUMBER: (rows) =>
    int64Data(
      rows.map((row) => row.LINE_NUMBER),
      'bigint',
    ),
};

export function exportTable(rows: readonly InvalidRow[]): Table {
  return tableOf(
    EXPORT_SCHEMA,
    rows.length,
    EXPORT_COLUMNS.map(({ name }) => BUILDERS[name](rows)),
  );
}

/** The characters that vary most between rows. */
export function weightOf(row: InvalidRow): number {
  const values = (row.INVALID_VALUE?.length ?? 0) + (row.ADDITIONAL_ATTRIBUTES?.length ?? 0);
  return values + (row.RECORD_ID?.length ?? 0) + row.EXPLANATION.length;
}
