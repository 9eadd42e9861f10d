import { needsSecret } from '../engine/evidence/failure-id.js';
import { Scratch } from '../engine/spill/scratch.js';
import { SortedLines } from '../engine/spill/sorted-lines.js';
import { KnownFailures, type TestEntries } from '../engine/state/known-failures.js';
import type { Test } from '../rules/suite.js';
import { Baseline } from './baseline.js';
import { baselineText, type Entry, labelOf, parseLabel } from './baseline-file.js';
import { maskCheckFor, maskKeyGuard } from './mask-check.js';

export interface TrackerOptions {
  /** The bytes that it may hold before it spills. */
  readonly memory: number;
  readonly maskKey: string | undefined;
}

/** Tracks each test's failures during a run or a stream. It must be released. */
abstract class Tracker {
  protected readonly scratch: Scratch;
  protected readonly labels = new Map<Test, string>();
  protected readonly tracked = new Map<string, KnownFailures>();
  private readonly nameCounts = new Map<string, number>();

  /** @param tests All the tests, selected or not, so that tests with the same name are always numbered alike. */
  constructor(
    tests: readonly Test[],
    protected readonly options: TrackerOptions,
  ) {
    this.scratch = new Scratch(options.memory);
    for (const test of tests) this.labels.set(test, nextLabel(test, this.nameCounts));
  }

  /** Returns the function that gives each test of one run, or of a stream's next window, its `KnownFailures`. */
  startRun({ isWindow = false } = {}): (test: Test) => KnownFailures {
    // Each run makes its built-in tests anew, and must number them as the last one did.
    const nameCounts = new Map(this.nameCounts);
    return (test) => {
      const label = this.labels.get(test) ?? nextLabel(test, nameCounts);
      const known = this.tracked.get(label)?.nextWindow() ?? new KnownFailures(this.entriesOf(label), isWindow);
      this.tracked.set(label, known);
      return known;
    };
  }

  release(): void {
    this.scratch.release();
  }

  protected isComplete(label: string): boolean {
    return this.tracked.get(label)?.complete ?? false;
  }

  protected abstract entriesOf(label: string): TestEntries;
}

/** Records a new baseline. */
export class BaselineRecorder extends Tracker {
  private readonly identities = new SortedLines(this.scratch, this.options.memory);
  private readonly masked = new Set<string>();

  /** The baseline's text, in chunks. It has the tests that ran to their end. */
  text(): Iterable<string> {
    const masked = [...this.tracked.keys()].find((label) => this.masked.has(label) && this.isComplete(label));
    return baselineText(this.entries(), maskCheckFor(masked, this.options.maskKey));
  }

  protected entriesOf(label: string): TestEntries {
    const match = (identity: string): boolean => {
      if (needsSecret(identity)) this.masked.add(label);
      this.identities.add(label, identity);
      return true;
    };
    return { listed: undefined, match };
  }

  private *entries(): Generator<Entry> {
    for (const label of this.identities.groups().filter((each) => this.isComplete(each))) {
      let entry: { label: string; identity: string; count: number } | undefined;
      for (const identity of this.identities.linesOf(label)) {
        if (entry?.identity === identity) entry.count++;
        else {
          if (entry) yield entry;
          entry = { label, identity, count: 1 };
        }
      }
      if (entry) yield entry;
    }
  }
}

/** Compares failures with a baseline file. */
export class BaselineComparer extends Tracker {
  private readonly baseline: Baseline;
  private readonly requireKey: () => void;

  constructor(
    tests: readonly Test[],
    private readonly path: string,
    options: TrackerOptions & { readonly prune?: boolean | undefined },
  ) {
    super(tests, options);
    try {
      this.baseline = new Baseline(path, this.scratch, options.prune);
    } catch (error) {
      this.release();
      throw error;
    }
    this.requireKey = maskKeyGuard(this.baseline.maskCheck, options.maskKey);
  }

  nextWindow(): (test: Test) => KnownFailures {
    this.baseline.endWindow();
    return this.startRun({ isWindow: true });
  }

  /** With `prune`: the text of the baseline without its fixed failures, in chunks. */
  prunedText(): Iterable<string> {
    const { baseline } = this;
    return baselineText(
      baseline.remaining((label) => this.isComplete(label)),
      baseline.maskCheck,
    );
  }

  /** Names the tests in the baseline that these tables no longer have, for example after a test was renamed. */
  strayNotices(tables: readonly { readonly name: string }[]): string[] {
    const labels = new Set([...this.labels.values(), ...this.tracked.keys()]);
    return [...this.baseline.tests.keys()]
      .filter((label) => !labels.has(label))
      .map(parseLabel)
      .filter(({ table }) => table === null || tables.some(({ name }) => name === table))
      .map(({ test }) => `${this.path} lists failures of ${test}, which is no test now. Rename or remove those lines.`);
  }

  protected entriesOf(label: string): TestEntries {
    const { baseline } = this;
    const test = baseline.tests.get(label);
    if (test === undefined) return { listed: 0, match: () => false };
    if (test.hasMasked) this.requireKey();
    return {
      listed: test.failures,
      match: (identity) => baseline.match(test, identity),
      addRecord: (identity) => baseline.addRecord(test, identity),
    };
  }
}

/** @param nameCounts How many tests of each table and name have a label so far. */
function nextLabel({ table, name }: Test, nameCounts: Map<string, number>): string {
  const first = labelOf(table, name, 1);
  const nth = (nameCounts.get(first) ?? 0) + 1;
  nameCounts.set(first, nth);
  return labelOf(table, name, nth);
}
