import { columnNamed } from '../../data/column-names.js';
import { builtInTest } from '../../rules/built-in-checks.js';
import type { BuiltInCheck, Table } from '../../rules/suite.js';
import type { Job } from '../checks/build-check.js';
import { canBeUnreadable } from '../records/text-constraints.js';
import type { Duty } from './planned-check.js';
import type { RunState } from './run-state.js';
import { hasColumn } from './table-plan.js';
import type { TableState } from './table-state.js';
import type { TestState } from './test-state.js';

function addBuiltIn(run: RunState, table: Table, check: BuiltInCheck, column?: string): TestState | undefined {
  const test = builtInTest(check, table, column);
  const state = test && run.addTest(test);
  if (state) state.builtIn = true;
  return state;
}

/**
 * The built-in checks that look at each record. A type that the format carries is checked only in the columns that tests read: a later
 * part may hold other values there, and a skipped value must not go unreported.
 */
export function recordDuties(run: RunState, { plan, passedOver }: TableState, read: ReadonlySet<string>): Duty[] {
  const { scope, table } = plan;
  const declared = table.columns.filter(({ type, dateFormat }) => type.kind !== 'untyped' || dateFormat);
  const isDeclared = (name: string): boolean => columnNamed(name, declared) !== undefined;
  const typed = scope.columns.filter(({ name, type }) => canBeUnreadable(type) && (isDeclared(name) || read.has(name)));
  return [undefined, ...typed.map(({ name }) => name)].flatMap((column): Duty[] => {
    const check = column === undefined ? 'well_formed' : 'data_type';
    const state = addBuiltIn(run, table, check, column);
    const test = state?.test ?? builtInTest(check, { ...table, builtInChecks: {} }, column)!;
    const job = (): Job => (column === undefined ? { kind: 'well-formed' } : { kind: 'data-type', test, column });
    if (state) return [{ job, state, onError: (error) => state.stopOn(error) }];
    // A check that is switched off still counts the records that the tests have to skip.
    if (column !== undefined && !read.has(column)) return [];
    passedOver.set(test.name, 0);
    const onResults = (count: number): void => void passedOver.set(test.name, passedOver.get(test.name)! + count);
    return [{ job, onResults, onError: () => {} }];
  });
}

/** The built-in checks that look at each part, once the table has been read. */
export function judgeParts(run: RunState, table: TableState, tested: boolean): void {
  const { columns, primaryKey } = table.plan.table;
  const optional = new Set(columns.filter((column) => column.optional).map(({ name }) => name));
  const required = [...new Set([...columns.map(({ name }) => name), ...primaryKey])].filter(
    (name) => !optional.has(name),
  );
  const lacking = table.parts.flatMap(({ header }) =>
    required
      .filter((name) => !hasColumn(header, name))
      .map((name) => ({
        path: header.name,
        attribute: name,
        explanation: `${header.name} has no column '${name}', which the rules declare.`,
      })),
  );
  const empty = table.parts
    .filter(({ records }) => tested && records === 0)
    .map(({ header }) => ({ path: header.name, attribute: null, explanation: `${header.name} has no records.` }));

  for (const [check, faults] of [
    ['columns', lacking],
    ['not_empty', empty],
  ] as const) {
    const state = addBuiltIn(run, table.plan.table, check);
    if (state === undefined) continue;
    try {
      state.wholeTable = true;
      state.evaluated = table.records;
      run.openResults(state, { resultColumns: [] }, table.plan).judge.addCount(faults.length);
    } catch (error) {
      state.stopOn(error);
    }
    for (const { path, attribute, explanation } of faults) {
      run.emit(
        state,
        { recordId: null, attribute, value: null, explanation, attributes: null },
        { path, record: null, line: null },
      );
    }
  }
  for (const notice of table.readingNotices.list()) run.notices.add(notice);
  for (const [name, count] of table.passedOver) {
    if (count > 0)
      run.notices.add(
        `${name} is switched off, and tests skipped ${count} record${count === 1 ? '' : 's'} that it would fail. To see them, give it severity: warn instead.`,
      );
  }
  for (const { header, skippedLines } of table.parts) {
    if (skippedLines > 0)
      run.notices.add(
        `${header.name}: skipped ${skippedLines} blank or separator-only line${skippedLines === 1 ? '' : 's'}.`,
      );
  }
}
