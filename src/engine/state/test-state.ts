import { TestError } from '../../data/errors.js';
import type { InvalidRow } from '../../data/invalid-row.js';
import { UnknownSql } from '../../expression/tree.js';
import { JinjaError } from '../../jinja/jinja-error.js';
import type { Test } from '../../rules/suite.js';
import { locatedAtTest } from '../../rules/test-errors.js';
import type { TestResult } from '../../verdict/summary.js';
import type { CheckResult } from '../batch-result.js';
import { keyId } from '../evidence/failure-id.js';
import type { Evidence } from '../evidence/failures.js';
import type { KnownFailures } from './known-failures.js';
import type { ResultRows } from './result-rows.js';

const LEAST_FAILURES_FOR_A_CAUSE = 2;

/** How many of a test's failures the summary shows. */
const SAMPLE_SIZE = 5;

/** The counters of one test. */
export class TestState {
  evaluated = 0;
  failed = 0;
  /** Its failures are about the whole table, and mark no record as invalid. */
  wholeTable = false;
  /** A built-in check shows in the results only when it does not pass. */
  builtIn = false;
  /** What a monitor found, in words. */
  remark: string | undefined;
  results: ResultRows | undefined;
  /** For a test that has a template: the test with the SQL that it gave. */
  rendered: Test | undefined;
  /** The first error on a single record. It stops the test only once the other records have been checked. */
  recordError: string | undefined;
  readonly samples: InvalidRow[] = [];
  /** A list of just this test, to pass as `TestRows.tests` for failures that are all its own. */
  readonly alone: readonly TestState[] = [this];
  private stopped: { readonly status: 'error' | 'skipped'; readonly message: string | null } | undefined;
  private newSamples = 0;
  private readonly causes = new Map<string, number>();

  constructor(
    readonly test: Test,
    readonly known?: KnownFailures,
    private readonly skipsUnrunnable = false,
  ) {}

  get running(): boolean {
    return this.stopped === undefined;
  }

  /** Why it stopped, if it did. */
  get problem(): string | undefined {
    return this.stopped?.status === 'error' ? (this.stopped.message ?? undefined) : undefined;
  }

  get wantsSample(): boolean {
    return this.samples.length < SAMPLE_SIZE;
  }

  /** Whether `see` has a use for another row. */
  get wantsRows(): boolean {
    return this.known !== undefined || this.wantsSample;
  }

  stop(status: 'error' | 'skipped', message: string | null): void {
    this.stopped ??= { status, message };
    this.results?.stored?.discard();
  }

  /** Stops this test if the error is a `TestError`, and rethrows anything else. */
  stopOn(error: unknown): void {
    if (!(error instanceof TestError)) throw error;
    const isUnknown = error instanceof UnknownSql;
    const message = isUnknown
      ? `${error.message} With --source, the database gets such SQL as written.`
      : error.message;
    const isSkipped = this.skipsUnrunnable && (isUnknown || (error instanceof JinjaError && error.needsMacro));
    this.stop(isSkipped ? 'skipped' : 'error', locatedAtTest(this.test, message));
  }

  count({ evaluated, resultCount, resultRows = [], causes, recordErrors }: CheckResult): void {
    this.recordError ??= recordErrors?.values().next().value;
    this.evaluated += evaluated;
    this.results?.judge.addCount(resultCount);
    for (const row of resultRows) this.results?.add(row);
    for (const [cause, count] of causes ?? []) this.causes.set(cause, (this.causes.get(cause) ?? 0) + count);
  }

  /** Takes an invalid row for the samples and the baseline. New failures come first among the samples. */
  see(row: InvalidRow, evidence: Evidence): void {
    const isNew = this.known && this.addToBaseline(this.known, row, evidence);
    if (isNew && this.newSamples < SAMPLE_SIZE) {
      this.samples.splice(this.newSamples++, 0, row);
      this.samples.splice(SAMPLE_SIZE);
    } else if (this.wantsSample) this.samples.push(row);
  }

  conclude(warnError: boolean): { result: TestResult; notices: readonly string[] } {
    const { name, alias, table, severity, warnIf, errorIf } = this.test;
    const known = { name, alias, table, severity, warn_if: warnIf, error_if: errorIf };
    if (this.stopped || this.results === undefined) {
      const { status, message } = this.stopped ?? { status: 'error', message: 'The test did not run.' };
      const result = { ...known, status, failures: null, failed_records: null, evaluated_records: null, message };
      return { result, notices: [] };
    }
    const failedRecords = this.wholeTable ? null : this.failed;
    const counts = { failedRecords, evaluatedRecords: this.evaluated };
    const verdict = this.results.judge.decide(counts, warnError);
    const judged = this.known?.judge(verdict, severity, warnError);
    const { status, failures, message, notices } = judged ?? verdict;
    if (status === 'error') this.results.stored?.discard();
    const stored = status === 'error' ? undefined : this.results.stored?.location;
    const result: TestResult = {
      ...known,
      status,
      failures,
      failed_records: failedRecords,
      evaluated_records: this.evaluated,
      ...judged?.counts,
      message:
        [
          message,
          this.remark,
          this.sharedCause(),
          this.builtIn && this.wholeTable ? this.samples[0]?.EXPLANATION : undefined,
        ]
          .filter(Boolean)
          .join(' ') || null,
      ...(stored && { stored }),
    };
    return { result, notices };
  }

  private addToBaseline(known: KnownFailures, row: InvalidRow, evidence: Evidence): boolean {
    const identity = evidence.identity ?? keyId([['column', evidence.attribute]]);
    const isAboutHeader = this.builtIn ? this.test.rule === 'columns' : this.test.shape.kind === 'columns';
    return isAboutHeader ? known.addForHeader(identity, row.TABLE_PATH) : known.add(identity);
  }

  private sharedCause(): string | undefined {
    const [cause, count = 0] = [...this.causes].find(([, each]) => each * 2 > this.failed) ?? [];
    return count >= LEAST_FAILURES_FOR_A_CAUSE ? `In ${count} of ${this.failed} failing records, ${cause}.` : undefined;
  }
}
