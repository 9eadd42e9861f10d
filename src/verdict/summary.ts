import type { Sample, Severity } from '../data/invalid-row.js';

export type Status = 'pass' | 'warn' | 'fail' | 'error';

/** The outcome of a run: what `--format json` prints. */
export interface Summary {
  readonly version: 1;
  readonly processing_id: string;
  readonly status: Status;
  readonly tables: readonly TableSummary[];
  readonly results: readonly TestResult[];
  readonly notices: readonly string[];
}

export interface TableSummary {
  readonly name: string;
  readonly records: number;
  /** Null where the source can't count them. */
  readonly invalid_records: number | null;
}

/** The first few invalid rows of each test, in the order of `results`, since two tests may share a name. */
export type Samples = readonly (readonly Sample[])[];

/** How a test's failures compare with a baseline. Only a test that ran against one has these. */
export interface BaselineCounts {
  readonly known: number;
  readonly new: number;
  /** In the baseline, and no longer failing. */
  readonly fixed: number;
}

export interface TestResult extends Partial<BaselineCounts> {
  readonly name: string;
  readonly alias: string;
  readonly table: string | null;
  readonly status: Status | 'skipped';
  readonly severity: Severity;
  readonly warn_if: string;
  readonly error_if: string;
  /** dbt's figure: `fail_calc` over the result rows. Null when the test did not run. */
  readonly failures: number | null;
  /** Null for a test about a whole table. */
  readonly failed_records: number | null;
  readonly evaluated_records: number | null;
  readonly message: string | null;
  readonly stored?: StoredFailures;
}

export interface StoredFailures {
  readonly kind: 'table' | 'view';
  readonly schema: string;
  readonly table: string;
  /** The file, when the store is a directory. */
  readonly path?: string;
}

const WORST_FIRST = ['error', 'fail', 'warn'] as const;

/** The worst status, ignoring skipped tests. */
export function overallStatus(results: readonly Pick<TestResult, 'status'>[]): Status {
  return WORST_FIRST.find((worst) => results.some(({ status }) => status === worst)) ?? 'pass';
}
