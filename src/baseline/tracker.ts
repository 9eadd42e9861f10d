import type { Test } from '../rules/suite.js';
import { type Baseline, type Failures, labelOf, parseLabel } from './baseline-file.js';
import { KnownFailures } from './known-failures.js';
import { maskKeyGuard } from './mask-check.js';

/** Tracks each test's failures during a run or a stream, to compare them with a baseline or to record a new one. */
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
    for (const test of tests) this.labels.set(test, nextLabel(test, this.nameCounts));
    this.requireKey = baseline && maskKeyGuard(baseline, maskKey);
  }

  /** Returns the function that gives each test of one run, or of a stream's next window, its `KnownFailures`. */
  startRun({ isWindow = false } = {}): (test: Test) => KnownFailures {
    // Each run makes its built-in tests anew, and must number them as the last one did.
    const nameCounts = new Map(this.nameCounts);
    return (test) => {
      const label = this.labels.get(test) ?? nextLabel(test, nameCounts);
      const earlier = this.tracked.get(label);
      if (earlier) return earlier.nextWindow();
      const recorded = this.baseline && (this.baseline.tests.get(label) ?? new Map());
      if (recorded) this.requireKey?.(recorded);
      const known = new KnownFailures(recorded, isWindow);
      this.tracked.set(label, known);
      return known;
    };
  }

  /** The known failures that remain. A test that did not run to its end keeps all that it had. */
  remaining(): Baseline['tests'] {
    const tests = new Map(this.baseline?.tests);
    for (const [label, { complete, seen }] of this.tracked) if (complete) tests.set(label, seen);
    return tests;
  }

  /** Names the tests in the baseline that these tables no longer have, for example after a test was renamed. */
  strayNotices(tables: readonly { readonly name: string }[], path: string): string[] {
    const labels = new Set([...this.labels.values(), ...this.tracked.keys()]);
    return [...(this.baseline?.tests.keys() ?? [])]
      .filter((label) => !labels.has(label))
      .map(parseLabel)
      .filter(({ table }) => table === null || tables.some(({ name }) => name === table))
      .map(({ test }) => `${path} lists failures of ${test}, which is no test now. Rename or remove those lines.`);
  }
}

/** @param nameCounts How many tests of each table and name have a label so far. */
function nextLabel({ table, name }: Test, nameCounts: Map<string, number>): string {
  const first = labelOf(table, name, 1);
  const nth = (nameCounts.get(first) ?? 0) + 1;
  nameCounts.set(first, nth);
  return labelOf(table, name, nth);
}
