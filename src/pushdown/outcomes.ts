import type { RunIdentity } from '../data/invalid-row.js';
import { alarmsText, isMonitor, NEEDS_HISTORY } from '../rules/monitors.js';
import type { Test } from '../rules/suite.js';
import { locatedAtTest } from '../rules/test-errors.js';
import { decide, notAFigure, undecided, type Verdict } from '../verdict/decide.js';
import { overallStatus, type Summary, type TestResult } from '../verdict/summary.js';
import type { Measures, TableMeasure, TestMeasure } from './measure.js';
import type { StoreOutput } from './outputs/output.js';
import type { Plan, PlannedTest } from './plan.js';
import { type SqlSettings, storeTargetOf } from './settings.js';
import { uncheckedTypesNotice } from './unchecked-types.js';

type Outcome = Pick<TestResult, 'status' | 'failures' | 'failed_records' | 'evaluated_records' | 'message' | 'stored'>;

const NOT_RUN = { failures: null, failed_records: null, evaluated_records: null };

/** Collects each test's result, and builds the run's summary. */
export class Outcomes {
  private readonly outcomes = new Map<Test, Outcome>();
  private readonly notices: string[] = [];

  constructor(
    private readonly plan: Plan,
    private readonly selected: readonly Test[],
    private readonly settings: SqlSettings,
  ) {}

  skip(test: Test, reason: string): void {
    this.outcomes.set(test, { ...NOT_RUN, status: 'skipped', message: null });
    this.notices.push(`${test.name} was skipped: ${reason}`);
  }

  /** @param reason Without one, the run keeps no history. */
  skipMonitor(test: Test, reason: string | undefined): void {
    this.outcomes.set(test, { ...NOT_RUN, status: 'skipped', message: reason ?? null });
    if (reason === undefined && !this.notices.includes(NEEDS_HISTORY)) this.notices.push(NEEDS_HISTORY);
  }

  judge({ tests }: Measures): void {
    for (const [test, error] of this.plan.errors) {
      const message = test.shape.kind === 'broken' ? error : locatedAtTest(test, error);
      if (this.settings.skipUnrunnable && this.plan.unrunnable.has(test)) this.skip(test, error);
      else this.outcomes.set(test, { ...NOT_RUN, status: 'error', message });
    }
    for (const [planned, measure] of tests) {
      const { test } = planned;
      const { status, failures, message, notices } = judgeMeasure(planned, measure, this.settings.warnError);
      const counts = { failed_records: measure.failedRecords, evaluated_records: measure.evaluatedRecords };
      this.outcomes.set(test, {
        status,
        failures,
        ...counts,
        message: [message, remarkOn(test)].filter(Boolean).join(isMonitor(test) ? ' ' : '. ') || null,
      });
      this.notices.push(...notices.map((notice) => `${test.name}: ${notice}`));
    }
  }

  /** A test that is `error` keeps its earlier table. */
  async store(store: StoreOutput | undefined): Promise<void> {
    let unstored = 0;
    for (const planned of this.plan.tests) {
      const { test } = planned;
      const [target, outcome] = [storeTargetOf(test, this.settings), this.outcomes.get(test)!];
      if (!target || outcome.status === 'error') continue;
      if (store) this.outcomes.set(test, { ...outcome, stored: await store.write(planned, target) });
      else unstored++;
      if (store?.holdsViews === false && target.kind === 'view') {
        this.notices.push(`${test.name}: stored as a table and not a view, since the store is outside the source.`);
      }
    }
    if (unstored > 0) {
      const tests = unstored === 1 ? 'One test asks' : `${unstored} tests ask`;
      this.notices.push(`${tests} to store failures, but --source only reads. Add --store to store them.`);
    }
  }

  summary(measures: Measures, { processingId }: RunIdentity): Summary {
    const tables = measures.tables.filter(({ scan }) => !scan.table.unnested);
    const builtIn = [...this.outcomes].filter(
      ([test, { status }]) => !this.selected.includes(test) && status !== 'pass',
    );
    const results = [...this.selected, ...builtIn.map(([test]) => test)].map((test): TestResult => {
      const { name, alias, table, severity, warnIf, errorIf } = test;
      return { name, alias, table, severity, warn_if: warnIf, error_if: errorIf, ...this.outcomes.get(test)! };
    });
    return {
      version: 1,
      processing_id: processingId,
      status: overallStatus(results),
      tables: tables.map(({ scan, records, invalidRecords }) => ({
        name: scan.table.rules.name,
        records,
        invalid_records: invalidRecords,
      })),
      results,
      notices: [
        ...tables.flatMap(({ scan }) => uncheckedTypesNotice(scan.table) ?? []),
        ...tables.flatMap(lowerBoundNotice),
        ...this.notices,
      ],
    };
  }
}

function lowerBoundNotice({ scan, isLowerBound }: TableMeasure): string[] {
  const notice = `${scan.table.rules.name}: more records may be invalid than the table's count says, since its failing tests don't fit in one statement. Each test's own count is exact.`;
  return isLowerBound ? [notice] : [];
}

/** A built-in check or a monitor has no rows to show, so its message says what is wrong. */
function remarkOn({ rule, shape, table }: Test): string | undefined {
  if (shape.kind === 'monitor') return alarmsText(shape.alarms ?? []);
  if (rule === 'not_empty') return `${table} has no records.`;
  if (rule !== 'columns' || shape.kind !== 'columns' || !('names' in shape.expects)) return undefined;
  return `${table} lacks what the rules declare: ${shape.expects.names.join(', ')}.`;
}

function judgeMeasure({ test, figure }: PlannedTest, measure: TestMeasure, warnError: boolean): Verdict {
  if (measure.figure === null && measure.rows > 0) return undecided(notAFigure(test.failCalc, null));
  if (figure.needsSingleRow && measure.rows > 1) {
    const reason = `it has no aggregate such as sum or max, and there are ${measure.rows} result rows`;
    return undecided(`fail_calc "${test.failCalc}" can't be computed: ${reason}.`);
  }
  return decide(test, measure.figure ?? 0n, measure, warnError);
}
