import { TestError } from '../../data/errors.js';
import type { BatchResult, CheckResult } from '../batch-result.js';
import type { CheckSpec } from '../checks/build-check.js';
import { buildCheck } from '../checks/build-check.js';
import type { Check } from '../checks/check.js';
import type { KeyFinder } from '../checks/lookup-check.js';
import { givesPieces, levelOfCheck } from '../elements/inspect-elements.js';
import { KeyLog } from '../keys/key-log.js';
import type { KeySet } from '../keys/key-set.js';
import { toKeySet } from '../keys/key-set.js';
import type { TablePlan } from '../plan.js';
import type { Scratch } from '../spill/scratch.js';
import type { RunState } from './run-state.js';
import type { TestState } from './test-state.js';

/** The keys that one lookup takes from its parent table. */
export class ParentKeys {
  /** The check that gathers them. */
  source: { readonly problem: string | undefined } | undefined;
  private keys: KeyLog | undefined;
  private set: KeySet | undefined;

  /** @param areNumbers Called once the parent has been read: whether the keys are anything but text. */
  constructor(
    private readonly scratch: Scratch,
    private readonly areNumbers: () => boolean,
  ) {}

  /** Made at its first use, since the run weighs every log after each batch. */
  get log(): KeyLog {
    this.keys ??= new KeyLog(this.scratch);
    return this.keys;
  }

  /** Call it once the parent has been read. */
  keySet(): KeySet {
    if (this.source?.problem !== undefined) throw new TestError(this.source.problem);
    if (this.set === undefined) {
      this.set = toKeySet(this.log, this.scratch, this.areNumbers());
      this.log.release();
    }
    return this.set;
  }
}

export interface CheckRequest {
  /** Called when the table is opened, by which time its parents have been read. */
  readonly spec: () => CheckSpec;
  /** The test that receives its failures. A check that only serves other tests has none. */
  readonly test?: TestState | undefined;
  /** Other tests that can't run without it. */
  readonly serves?: readonly TestState[];
  readonly parentKeys?: ParentKeys;
  readonly findKeys?: KeyFinder;
}

/** A check to run on each batch of a table, with the test that receives its failures. */
export class PlannedCheck {
  readonly test: TestState | undefined;
  readonly parentKeys: ParentKeys | undefined;
  /** Its place in each batch's results. These three are set when its table is opened, if it can be built. */
  index = -1;
  spec!: CheckSpec;
  check!: Check;
  /** It takes an array's elements as its records, so its tally is given them in pieces. */
  givesPieces = false;
  /** Why it stopped, if it did. */
  problem: string | undefined;
  /** Counts the results of a check that has no test. */
  resultCount = 0;

  constructor(private readonly request: CheckRequest) {
    this.test = request.test;
    this.parentKeys = request.parentKeys;
  }

  /** False if it can't be built, which stops its own tests only, or if no test needs it any more. */
  build(plan: TablePlan, run: RunState): boolean {
    const { test, spec, findKeys, serves } = this.request;
    if (test?.running === false || serves?.every(({ running }) => !running)) return false;
    return this.attempt(() => {
      this.spec = spec();
      this.check = buildCheck(this.spec, plan, run.settings.builders, findKeys);
      this.givesPieces = givesPieces(this.check, levelOfCheck(this.check, plan.scope));
      if (test === undefined) return;
      test.wholeTable = this.check.wholeTable ?? false;
      run.openResults(test, this.check, plan);
    });
  }

  count(result: CheckResult): void {
    this.resultCount += result.resultCount;
    this.attempt(() => this.test?.count(result));
  }

  fail(message: string, error = new TestError(message)): void {
    this.problem ??= message;
    for (const test of this.test ? [this.test] : (this.request.serves ?? [])) test.stopOn(error);
  }

  /** Undefined if it was not built, or has stopped. */
  partialIn<Partial>({ checks }: BatchResult): Partial | undefined {
    return this.problem === undefined ? (checks[this.index]?.partial as Partial | undefined) : undefined;
  }

  private attempt(work: () => void): boolean {
    try {
      work();
      return true;
    } catch (error) {
      if (!(error instanceof TestError)) throw error;
      this.fail(error.message, error);
      return false;
    }
  }
}
