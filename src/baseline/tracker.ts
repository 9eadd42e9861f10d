import type { Test } from '../rules/suite.js';
import { type Baseline, type Failures, labelOf, parseLabel } from './baseline-file.js';
import { KnownFailures } from './known-failures.js';
import { maskKeyGuard } from './mask-check.js';

/** Tracks each test's failures during a run, to compare them with a baseline or to record a new one. */
export class BaselineTracker {
  private readonly labels = new Map<Test, string>();
  private readonly nameCounts = new Map<string, number>();
  private readonly tracked = new Map<string, KnownFailures>();
  private readonly requireKey: ((failures: Failures) => void) | undefined;

  /**
   * @param tests All the tests, selected or not, so that tests with the same name are always numbered alike.
   * @param baseline Undefined when recording.
   */
  constructor(
    tests: readonly Test[],
    private readonly baseline?: Baseline,
    maskKey?: string,
  ) {
    for (const test of tests) this.label(test);
    this.requireKey = baseline && maskKeyGuard(baseline, maskKey);
  }

  readonly track = (test: Test): KnownFailures => {
    const label = this.labels.get(test) ?? this.label(test);
    const recorded = this.baseline && (this.baseline.tests.get(label) ?? new Map());
    if (recorded) this.requireKey?.(recorded);
    const known = new KnownFailures(recorded);
    this.tracked.set(label, known);
    return known;
  };

  /** The known failures that remain. A test that did not run to its end keeps all that it had. */
  remaining(): Baseline['tests'] {
    const tests = new Map(this.baseline?.tests);
    for (const [label, { complete, seen }] of this.tracked) if (complete) tests.set(label, seen);
    return tests;
  }

  /** The test names in the baseline that these tables no longer have, for example after a test was renamed. */
  unknownTests(tables: readonly string[]): string[] {
    const labels = new Set(this.labels.values());
    return [...(this.baseline?.tests.keys() ?? [])]
      .filter((label) => !labels.has(label))
      .map(parseLabel)
      .flatMap(({ table, test }) => (table === null || tables.includes(table) ? [test] : []));
  }

  private label(test: Test): string {
    const first = labelOf(test.table, test.name, 1);
    const nth = (this.nameCounts.get(first) ?? 0) + 1;
    const label = labelOf(test.table, test.name, nth);
    this.nameCounts.set(first, nth);
    this.labels.set(test, label);
    return label;
  }
}
