import { TestError } from '../data/errors.js';
import { duckdb } from '../databases/duckdb/dialect.js';
import { loadBuilders } from '../engine/checks/build-check.js';
import { INPUT_SCHEMA, refusedQueries } from '../engine/query/refused-queries.js';
import { filesEngine } from '../engine/query/template-runner.js';
import { translateWarehouseCalls } from '../engine/query/warehouse-calls.js';
import { Run } from '../engine/state/run.js';
import type { RunSettings } from '../engine/state/settings.js';
import type { TestState } from '../engine/state/test-state.js';
import { renderWithoutData } from '../jinja/dbt/render-template.js';
import { isTypeCheckPlaceholder } from '../rules/built-in-checks.js';
import type { QueryPart, QueryShape } from '../rules/shape.js';
import { type Suite, type Test, tablesReadBy } from '../rules/suite.js';
import { withMacroOf } from '../rules/test-errors.js';
import { refuseUnlessReading } from '../sql/only-reads.js';
import { renderQuery } from '../sql/render-query.js';
import { readThresholds } from '../verdict/decide.js';
import { bindFailCalc } from '../verdict/fail-calc.js';
import { newIdentity, settingsOf } from './defaults.js';
import type { RunOptions } from './options.js';
import { selectedTests } from './run-tests.js';
import { targetOf } from './target.js';

export interface ListedTest {
  readonly name: string;
  readonly table: string | null;
  readonly runnable: boolean;
  /** Null for a test that is runnable. */
  readonly reason: string | null;
}

/** The selected tests, and whether each could run once it had its tables. No data is read. */
export async function listTests(options: RunOptions): Promise<{ tests: ListedTest[]; notices: readonly string[] }> {
  const { suite, tests: selected } = await selectedTests(options, false, targetOf(options), true);
  const tests = selected.filter((test) => !isTypeCheckPlaceholder(test));
  const settings = { ...settingsOf(options, newIdentity(suite)), skipUnrunnable: false };
  const states = await planWithoutData(suite, tests, settings);
  return {
    tests: states.map(({ test: { name, table, shape }, running, problem }) => ({
      // A monitor is skipped here only for lack of a history.
      ...{ name, table, runnable: running || shape.kind === 'monitor' },
      reason: problem ?? null,
    })),
    notices: suite.notices,
  };
}

/** Sets up a run as for JSON input, whose tables may have any column. What stops a test there stops it on any data. */
async function planWithoutData(suite: Suite, tests: readonly Test[], settings: RunSettings): Promise<TestState[]> {
  const headers = new Map(tests.flatMap(tablesReadBy).map((name) => [name, { name, columns: undefined }]));
  const run = new Run(suite, tests, headers, { ...settings, builders: await loadBuilders(tests) });
  try {
    for (const table of run.tables) table.beginPart({ name: table.path, columns: undefined, firstLine: 1 });
    const states = run.reported().filter(({ builtIn }) => !builtIn);
    const queries = new Map<TestState, string>();
    for (const state of states.filter(({ running }) => running)) {
      const { test } = state;
      try {
        const records = state.wholeTable ? null : 0;
        for (const threshold of Object.values(readThresholds(test)))
          threshold?.holds(0n, { failedRecords: records, evaluatedRecords: records });
        if (state.results === undefined) bindFailCalc(test.failCalc, [], settings.clock, true);
        const shape = test.shape.kind === 'query' ? renderedShape(test, test.shape, settings) : undefined;
        if (shape) queries.set(state, sqlOf(test, shape, run));
      } catch (error) {
        state.stopOn(error);
      }
    }
    if (queries.size > 0) await checkQueries(queries, settings);
    return states;
  } finally {
    await run.release();
  }
}

/** Undefined if its SQL depends on the data. */
function renderedShape(test: Test, shape: QueryShape, settings: RunSettings): QueryShape | undefined {
  if (shape.template === undefined) return shape;
  const parts = renderWithoutData(shape.template, filesEngine(test, settings))?.parts;
  return parts && { ...shape, parts: translateWarehouseCalls(parts, settings.clock) };
}

function sqlOf(test: Test, shape: QueryShape, run: Run): string {
  // Only the table can say which columns it has.
  const withoutColumns = (part: QueryPart): QueryPart =>
    typeof part === 'object' && ('columnsOf' in part || 'columnCountOf' in part) ? '1' : part;
  return renderQuery({ ...test, shape: { ...shape, parts: shape.parts.map(withoutColumns) } }, duckdb, (name) => ({
    sql: `${INPUT_SCHEMA}.${duckdb.quote(name)}`,
    scope: run.table(name).plan.scope,
    withoutCatalog: true,
  }));
}

async function checkQueries(queries: ReadonlyMap<TestState, string>, { clock }: RunSettings): Promise<void> {
  const states = [...queries.keys()];
  try {
    const reasons = await refusedQueries([...queries.values()], clock.timezone);
    for (const [index, state] of states.entries()) {
      try {
        if (reasons[index]) throw new TestError(withMacroOf(state.test, reasons[index]));
        refuseUnlessReading(queries.get(state)!, duckdb);
      } catch (error) {
        state.stopOn(error);
      }
    }
  } catch (error) {
    for (const state of states) state.stopOn(error);
  }
}
