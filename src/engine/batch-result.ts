import type { Suspicion } from '../data/batch.js';
import type { TextRow } from '../data/value.js';
import type { Evidence, Reporter } from './checks/check.js';
import type { OrderedDate } from './checks/date-orders.js';

/** How many of a test's failures the summary shows. */
export const SAMPLE_SIZE = 5;

export interface Failure {
  readonly row: number;
  /** The job's place in its table's list. */
  readonly job: number;
  readonly line: number | null;
  readonly evidence: Evidence | undefined;
}

/** What one job found in one batch. */
export interface JobFindings {
  evaluated: number;
  resultCount: number;
  readonly resultRows: TextRow[];
  causes: Map<string, number> | undefined;
  partial: unknown;
  error: string | undefined;
  /** By row: why the job could not be applied to that one record. */
  recordErrors?: Map<number, string>;
}

/** A row that may earn its table a notice. Its line counts from 0 within the batch. */
export type Sighting = (Suspicion | OrderedDate) & { readonly line: number | null };

/** All that was found in one batch, as plain data. */
export interface Findings {
  readonly length: number;
  readonly lineCount: number;
  readonly skippedLines: number;
  readonly sightings: readonly Sighting[];
  /** By record, then by job. */
  readonly failures: Failure[];
  readonly jobs: JobFindings[];
  /** Without a header: the top-level fields that some record had, and the nested ones that a job reads. */
  readonly fields: readonly string[];
}

export interface ReportingNeeds {
  readonly wantsResultRows: boolean;
  /** Counts down. A thread meets its batches in order, so its first failures include the table's first. */
  evidenceLeft: number;
}

export class JobReporter implements Reporter {
  readonly wantsResultRows: boolean;
  readonly found: JobFindings = {
    evaluated: 0,
    resultCount: 0,
    resultRows: [],
    causes: undefined,
    partial: undefined,
    error: undefined,
  };

  constructor(
    private readonly job: number,
    private readonly needs: ReportingNeeds,
    private readonly failures: Failure[],
    private readonly lineOf: (row: number) => number | null,
  ) {
    this.wantsResultRows = needs.wantsResultRows;
  }

  evaluated(records: number): void {
    this.found.evaluated += records;
  }

  fail(row: number, evidence: () => Evidence): void {
    // A check may report a batch's rows in any order, so the count is only lowered between batches.
    const wanted = this.needs.evidenceLeft > 0;
    this.failures.push({
      row,
      job: this.job,
      line: wanted ? this.lineOf(row) : null,
      evidence: wanted ? evidence() : undefined,
    });
  }

  recordError(row: number, message: string): void {
    this.found.recordErrors ??= new Map();
    this.found.recordErrors.set(row, message);
  }

  cause(reason: string): void {
    this.found.causes ??= new Map();
    this.found.causes.set(reason, (this.found.causes.get(reason) ?? 0) + 1);
  }

  result(row: TextRow | undefined): void {
    if (row && this.wantsResultRows) this.found.resultRows.push(row);
    else this.found.resultCount++;
  }
}
