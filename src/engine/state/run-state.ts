import type { InvalidRow } from '../../data/invalid-row.js';
import type { Test } from '../../rules/suite.js';
import type { Evidence, TablePlan } from '../checks/check.js';
import { Scratch } from '../spill/scratch.js';
import { type ResultLayout, ResultRows } from './result-rows.js';
import type { ValidationSettings } from './settings.js';
import { type RowPlace, TestState } from './test-state.js';

/** Hears of each failure as it is counted. */
export interface FailureListener {
  recordFailed(state: TestState, batch: number, row: number): void;
  rowFound(state: TestState, row: InvalidRow): void;
}

/** What the tables of one run share. */
export class RunState {
  readonly scratch: Scratch;
  readonly tests: TestState[] = [];
  readonly notices = new Set<string>();
  /** Passes on the invalid rows found so far, and resolves when the sinks have room for more. */
  room: () => Promise<void> = async () => {};
  listener: FailureListener | undefined;
  private outbox: InvalidRow[] = [];

  constructor(readonly settings: ValidationSettings) {
    this.scratch = new Scratch(settings.allowance);
  }

  get wantsAllEvidence(): boolean {
    return this.settings.wantsInvalidRows || this.settings.track !== undefined;
  }

  addTest(test: Test): TestState {
    const state = new TestState(test, this.settings.identity, this.settings.track?.(test));
    this.tests.push(state);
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

  wantsEvidence(state: TestState): boolean {
    return this.wantsAllEvidence || state.wantsSample;
  }

  emit(state: TestState, evidence: Evidence, place: RowPlace): void {
    if (!this.wantsEvidence(state)) return;
    const row = state.invalidRow(evidence, place);
    this.listener?.rowFound(state, row);
    if (this.settings.wantsInvalidRows) this.outbox.push(row);
  }

  takeRows(): InvalidRow[] {
    const rows = this.outbox;
    this.outbox = [];
    return rows;
  }
}
