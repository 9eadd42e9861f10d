import type { ExplanationWithSpread } from '../causes/find-causes.js';
import { TableSurvey } from '../causes/table-failures.js';
import type { InvalidRow } from '../data/invalid-row.js';
import type { Room } from '../engine/pull.js';
import type { Validation } from '../engine/state/run.js';
import type { FailureListener } from '../engine/state/run-state.js';
import type { TestState } from '../engine/state/test-state.js';
import type { RunWatcher } from '../run/run-watcher.js';
import type { TestResult } from '../verdict/summary.js';
import type { ReportedTest } from './html/report.js';
import { RowSample } from './html/row-sample.js';

/** Watches a run, to tell afterwards what each test's failures have in common and, if asked, to sample them. */
export class Survey implements RunWatcher, FailureListener {
  private readonly tables = new Map<string | null, TableSurvey>();
  private readonly findings = new Map<TestState, ExplanationWithSpread>();
  private readonly samples = new Map<TestState, RowSample>();
  private reported: readonly TestState[] = [];

  constructor(readonly wantsInvalidRows: boolean) {}

  watch({ run, tables }: Validation): void {
    run.listener = this;
    for (const table of tables) {
      const { name } = table.plan.table;
      this.tables.set(name, new TableSurvey(table, run.scratch));
    }
  }

  recordFailed(state: TestState, batch: number, row: number): void {
    if (!state.wholeTable) this.tables.get(state.test.table)?.fail(state, batch, row);
  }

  rowFound(state: TestState, row: InvalidRow): void {
    if (!this.wantsInvalidRows) return;
    if (!this.samples.has(state)) this.samples.set(state, new RowSample());
    this.samples.get(state)!.add(row);
  }

  async finish(validation: Validation, room: Room): Promise<void> {
    this.reported = validation.reported();
    for (const table of this.tables.values()) {
      for (const [state, finding] of await table.findings(room)) if (state.running) this.findings.set(state, finding);
    }
  }

  /** Goes by place, since two tests may share a name. */
  join(results: readonly TestResult[]): ReportedTest[] {
    return results.map((result, place) => {
      const state = this.reported[place];
      return { result, explanation: state && this.findings.get(state), sample: state && this.samples.get(state) };
    });
  }
}
