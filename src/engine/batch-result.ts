import type { Batch, Suspicion } from '../data/batch.js';
import type { TextRow } from '../data/value.js';
import type { RecordText } from '../formats/record-text.js';
import type { OrderedDate } from './checks/date-orders.js';
import type { Failures } from './evidence/failures.js';

/** About what a short string takes in memory. */
export const TEXT_CELL_BYTES = 48;

/** A row that may earn its table a notice. Its line counts from 0 within the batch. */
export type Sighting = (Suspicion | OrderedDate) & { readonly line: number | null };

/** What one check found in one batch, besides its failures. */
export interface CheckResult {
  evaluated: number;
  resultCount: number;
  resultRows?: TextRow[];
  causes?: Map<string, number>;
  partial?: unknown;
  error?: string;
  /** By row: why the check could not be applied to that one record. */
  recordErrors?: Map<number, string>;
}

/** All that was found in one batch, as plain data that can cross threads. */
export interface BatchResult extends Pick<Batch, 'length' | 'lineCount' | 'skippedLines' | 'extent'> {
  readonly sightings: readonly Sighting[];
  readonly failures: Failures;
  /**
   * About how many of its cells are strings, which take far more memory than the bytes that they came from. Vectors for
   * DuckDB count by their size.
   */
  readonly textCells: number;
  /** In the order of the table's checks. */
  readonly checks: readonly CheckResult[];
  /** Without a header: the top-level fields that some record had, and the nested ones that a check reads. */
  readonly fields: readonly string[];
  /** For a gate, where the batch is gone before its result is taken. */
  readonly text?: RecordText | undefined;
}
