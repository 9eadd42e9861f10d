import type { ExportOptions } from '../export/destination.js';
import { builtInTest } from '../rules/built-in-checks.js';
import { type Suite, type Test, tablesReadBy } from '../rules/suite.js';

/**
 * Lists the tables and rules whose earlier rows `replace` removes. A table counts as tested only if one of its own
 * tests can start, so one that is read as a parent loses just the rows of its built-in checks, which run again.
 */
export function replacedRows(
  suite: Suite,
  tests: readonly Test[],
  hasInput: (table: string) => boolean,
): Pick<ExportOptions, 'tables' | 'parents' | 'rules'> {
  const runnable = tests.filter((test) => test.shape.kind !== 'broken' && tablesReadBy(test).every(hasInput));
  const tested = new Set(runnable.flatMap(({ table }) => table ?? []));
  const read = new Set(tests.flatMap(tablesReadBy).filter(hasInput));
  const builtIns = suite.tables
    .filter(({ name }) => read.has(name))
    .flatMap((table) => [
      ...(['well_formed', 'columns', 'not_empty'] as const).map((check) => builtInTest(check, table)),
      ...table.columns.map(({ name }) => builtInTest('data_type', table, name)),
    ]);
  return {
    tables: [...tested],
    parents: [...read].filter((name) => !tested.has(name)),
    rules: [...runnable, ...builtIns].flatMap((test) => test?.name ?? []),
  };
}
