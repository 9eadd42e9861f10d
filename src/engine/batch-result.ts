import type { Batch, Suspicion } from '../data/batch.js';
import type { TextRow } from '../data/value.js';
import type { RecordText } from '../formats/record-text.js';
import type { OrderedDate } from './checks/date-orders.js';
import type { Failures } from './evidence/failures.js';

/** About what a short string takes in memory. */
export const TEXT_CELL_BYTES = 48;

/** A batch's evidence is in memory all at once, so batches are made smaller where many records fail. */
const FAILURES_PER_BATCH = 16_384;
/** For a baseline, each failure has a string. With more, those would outlast the young generation of the heap. */
const IDENTITIES_PER_BATCH = 4096;
const TEXT_CELLS_PER_BATCH = 131_072;
const FEWEST_RECORDS = 256;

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
  /** What `elementFieldFinder` lists. */
  readonly elementFields?: readonly string[] | undefined;
  /** For a gate, where the batch is gone before its result is taken. */
  readonly text?: RecordText | undefined;
}

/** How many records the next batch may have, going by this one. */
export function recordsPerBatch({ length, failures, textCells }: BatchResult): number {
  const hasIdentities = 'identities' in failures.evidence && failures.evidence.identities !== undefined;
  const mostFailures = hasIdentities ? IDENTITIES_PER_BATCH : FAILURES_PER_BATCH;
  const fullness = Math.max(failures.length / mostFailures, textCells / TEXT_CELLS_PER_BATCH);
  return fullness === 0 ? Number.POSITIVE_INFINITY : Math.max(FEWEST_RECORDS, Math.ceil(length / fullness));
}
