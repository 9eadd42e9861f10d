import type { ColumnBatch, OutputColumn } from './column-batch.js';

export type Severity = 'error' | 'warn';

/** One failed rule on one record: a row of the export table. */
export interface InvalidRow {
  readonly TABLE_PATH: string | null;
  readonly PROCESSING_TIME: Date;
  readonly PROCESSING_ID: string;
  readonly CONFIGURATION_ID: string;
  readonly RECORD_ID: string | null;
  readonly RULE_NAME: string;
  readonly ATTRIBUTE: string | null;
  readonly INVALID_VALUE: string | null;
  readonly SCORE: number | null;
  readonly EXPLANATION: string;
  readonly ADDITIONAL_ATTRIBUTES: string | null;
  readonly TABLE_NAME: string | null;
  readonly SEVERITY: Severity;
  readonly RECORD_NUMBER: number | null;
  readonly LINE_NUMBER: number | null;
}

/** An invalid row that is shown to a person. One from a workbook has its sheet, and its cell, such as `B5`. */
export interface Sample extends InvalidRow {
  readonly sheet?: string;
  /** Null for a failure of the whole row, whose number is `LINE_NUMBER`. */
  readonly cell?: string | null;
}

/** Invalid rows of one run that were found together. */
export interface InvalidRows {
  readonly length: number;
  at(index: number): InvalidRow;
  /** All of them in the order of `EXPORT_COLUMNS`. Undefined if they were made as objects. */
  columns(): ColumnBatch | undefined;
}

export interface ExportColumn extends OutputColumn {
  readonly name: keyof InvalidRow;
  /** A table that the user made may leave it out. */
  readonly optional?: true;
}

export const EXPORT_COLUMNS: readonly ExportColumn[] = [
  { name: 'TABLE_PATH', type: 'text' },
  { name: 'PROCESSING_TIME', type: 'instant' },
  { name: 'PROCESSING_ID', type: 'text' },
  { name: 'CONFIGURATION_ID', type: 'text' },
  { name: 'RECORD_ID', type: 'text' },
  { name: 'RULE_NAME', type: 'text' },
  { name: 'ATTRIBUTE', type: 'text' },
  { name: 'INVALID_VALUE', type: 'text' },
  { name: 'SCORE', type: 'integer' },
  { name: 'EXPLANATION', type: 'text' },
  { name: 'ADDITIONAL_ATTRIBUTES', type: 'text' },
  { name: 'TABLE_NAME', type: 'text', optional: true },
  { name: 'SEVERITY', type: 'text', optional: true },
  { name: 'RECORD_NUMBER', type: 'bigint', optional: true },
  { name: 'LINE_NUMBER', type: 'bigint', optional: true },
];

export function exportTableName(name: string): string {
  return `ATA_INVALID_RECORDS_${name}`;
}

/** What every row of one run shares. */
export interface RunIdentity {
  readonly processingId: string;
  readonly startedAt: Date;
  readonly configurationId: string;
}
