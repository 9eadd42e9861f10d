import type { Severity } from '../data/invalid-row.js';
import type { Run } from '../engine/state/run.js';
import type { Test } from '../rules/suite.js';

/** Totals since the stream began, the open window included. They never decrease. */
export interface Counters {
  readonly records: number;
  /** Records with a row in the export. */
  readonly invalid_records: number;
  /** Runs that have ended. */
  readonly windows: number;
  readonly tests: readonly TestCounters[];
}

export interface TestCounters {
  readonly name: string;
  readonly severity: Severity;
  readonly evaluated_records: number;
  readonly failed_records: number;
  /** Windows in which it could not run. */
  readonly errors: number;
}

export const NO_COUNTERS: Counters = { records: 0, invalid_records: 0, windows: 0, tests: [] };

/** Tests of one name count together, since a metric is known by its labels. */
export function withRun(before: Counters, run: Run, name: string, ended: boolean): Counters {
  const table = run.table(name);
  const tests = new Map(before.tests.map((counters) => [counters.name, counters]));
  const blank = ({ name, severity }: Test): TestCounters => ({
    name,
    severity,
    evaluated_records: 0,
    failed_records: 0,
    errors: 0,
  });
  for (const { test, evaluated, failed, problem, recordError } of run.tests) {
    const known = tests.get(test.name) ?? blank(test);
    tests.set(test.name, {
      ...known,
      evaluated_records: known.evaluated_records + evaluated,
      failed_records: known.failed_records + failed,
      errors: known.errors + Number((problem ?? recordError) !== undefined),
    });
  }
  return {
    records: before.records + table.records,
    invalid_records: before.invalid_records + table.invalid.count,
    windows: before.windows + Number(ended),
    tests: [...tests.values()],
  };
}
