import type { BadValue } from '../../causes/cause.js';
import type { ExplanationWithSpread } from '../../causes/find-causes.js';
import type { RunIdentity } from '../../data/invalid-row.js';
import type { RuleCount } from '../../export/rule-count.js';
import type { PastRun } from '../../history/past-runs.js';
import type { Summary, TestResult } from '../../verdict/summary.js';
import type { RowSample } from './row-sample.js';

export interface ReportedTest {
  readonly result: TestResult;
  readonly explanation: ExplanationWithSpread | undefined;
  readonly values: readonly BadValue[];
  /** What the test asks, where its name was generated. */
  readonly title?: string | undefined;
  readonly sample: RowSample | undefined;
}

/** All that a report shows. */
export interface Report {
  readonly identity: RunIdentity;
  readonly summary: Summary;
  /** In the summary's order. */
  readonly tests: readonly ReportedTest[];
  /** The earlier runs in the export table, oldest first. */
  readonly history: readonly RuleCount[];
  /** With `--history`, by table: its latest runs, oldest first. The last is this one. */
  readonly runs?: ReadonlyMap<string, readonly PastRun[]> | undefined;
  /** The tests ran in a database, and no record came back. */
  readonly inSource: boolean;
}

export function utcText(time: Date): string {
  return `${time.toISOString().slice(0, 16).replace('T', ' ')} UTC`;
}
