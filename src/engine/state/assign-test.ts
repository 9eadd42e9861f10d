import { needsValues } from '../../rules/judge-columns.js';
import type { LookupShape } from '../../rules/shape.js';
import { tablesReadBy } from '../../rules/suite.js';
import { ParentKeys } from './parent-keys.js';
import type { RunState } from './run-state.js';
import type { TableState } from './table-state.js';
import type { TestState } from './test-state.js';

/** Gives a test's work to the tables that it reads, or stops it if it can't run. */
export function assignTest(state: TestState, tables: ReadonlyMap<string, TableState>, run: RunState): void {
  const { test } = state;
  const { shape } = test;
  const { skipUnrunnable, inputProblems } = run.settings;
  const outside = run.settings.outsideParent?.(test);
  const missing = outside ? undefined : tablesReadBy(test).find((name) => !tables.has(name));
  const table = tables.get(test.table ?? '');
  const problem = tablesReadBy(test)
    .map((name) => inputProblems?.get(name))
    .find(Boolean);
  if (shape.kind === 'broken') {
    state.stop(skipUnrunnable && shape.needsMacro ? 'skipped' : 'error', shape.reason);
  } else if (problem !== undefined) {
    state.stop('error', problem);
  } else if (missing !== undefined) {
    const skip = skipUnrunnable && (missing !== test.table || shape.kind === 'query');
    state.stop(
      skip ? 'skipped' : 'error',
      `There is no input for the table '${missing}'. Name one, as in ${missing}=FILE.`,
    );
  } else if (shape.kind === 'query' || (shape.kind === 'columns' && !needsValues(shape, table!.plan.scope))) {
    state.wholeTable = true;
  } else if (shape.kind === 'lookup' && outside) {
    table!.assign({
      job: () => ({ kind: 'lookup', test, shape, parent: { scope: outside.scope, keys: undefined } }),
      links: { findKeys: outside.findKeys },
      state,
      onError: (error) => state.stopOn(error),
    });
  } else if (shape.kind === 'lookup') {
    assignLookup(shape, state, table!, tables.get(shape.parent.table)!, run);
  } else {
    table!.assign({ job: () => ({ kind: 'test', test }), state, onError: (error) => state.stopOn(error) });
  }
}

function assignLookup(
  shape: LookupShape,
  state: TestState,
  child: TableState,
  parent: TableState,
  run: RunState,
): void {
  const keys = new ParentKeys(run.scratch);
  parent.assign({
    job: () => ({ kind: 'parent-keys', shape, child: child.plan.scope }),
    links: { parentKeys: keys.log },
    onError: (error) => {
      keys.problem ??= error.message;
    },
  });
  child.assign({
    job: () => ({
      kind: 'lookup',
      test: state.test,
      shape,
      parent: { scope: parent.plan.scope, keys: parent.read ? keys.keySet() : undefined },
    }),
    links: { keysAtEnd: () => keys.keySet() },
    state,
    onError: (error) => state.stopOn(error),
  });
}
