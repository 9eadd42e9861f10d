import { builtInTest } from '../../rules/built-in-checks.js';
import type { BuiltInCheck, Table, Test } from '../../rules/suite.js';
import type { TablePlan } from '../plan.js';
import { Scratch } from '../spill/scratch.js';
import type { ResultLayout } from './result-rows.js';
import { ResultRows } from './result-rows.js';
import type { RunSettings } from './settings.js';
import { TestState } from './test-state.js';

/** The share of the allowance for chunks, in a run that needs the rest to look keys up as they come. */
const INDEXED_CHUNK_SHARE = 0.2;

/** What the tables of one run share. */
export class RunState {
  readonly scratch: Scratch;
  readonly tests: TestState[] = [];
  readonly notices = new Set<string>();
  /** Some test asks which columns a table has. */
  asksForColumns = false;

  constructor(readonly settings: RunSettings) {
    const { allowance, eager, isGated } = settings;
    this.scratch = new Scratch(allowance, !eager, eager || isGated ? INDEXED_CHUNK_SHARE : undefined);
  }

  get wantsAllEvidence(): boolean {
    return this.settings.wantsInvalidRows || this.settings.track !== undefined;
  }

  wantsEvidence(state: TestState): boolean {
    return this.wantsAllEvidence || state.wantsSample;
  }

  addTest(test: Test): TestState {
    const state = new TestState(test, this.settings.track?.(test), this.settings.skipUnrunnable);
    this.tests.push(state);
    this.asksForColumns ||= test.shape.kind === 'columns';
    return state;
  }

  /** Undefined if the rules switch it off. */
  addBuiltIn(table: Table, check: BuiltInCheck, column?: string): TestState | undefined {
    const test = builtInTest(check, table, column);
    const state = test && this.addTest(test);
    if (state) state.builtIn = true;
    return state;
  }

  /** Throws a `TestError` for a bad threshold or `fail_calc`. */
  openResults(state: TestState, layout: ResultLayout, plan: TablePlan | undefined): ResultRows {
    const { clock, storeFor } = this.settings;
    state.results = new ResultRows(state.test, layout, {
      clock,
      scratch: this.scratch,
      plan,
      store: storeFor?.(state.test),
    });
    return state.results;
  }
}
