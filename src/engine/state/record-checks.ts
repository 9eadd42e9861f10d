import { columnNamed } from '../../data/column-names.js';
import { builtInTest } from '../../rules/built-in-checks.js';
import type { CheckSpec } from '../checks/build-check.js';
import type { TablePlan } from '../plan.js';
import { alwaysHasValue, canBeUnreadable } from '../records/text-constraints.js';
import { PlannedCheck } from './planned-check.js';
import type { RunState } from './run-state.js';

/**
 * The built-in checks that look at each record. A type that the format carries is checked only in the columns that tests read: a later
 * part may hold other values there, and a skipped value must not go unreported.
 */
export function recordChecks(run: RunState, { scope, table }: TablePlan, read: ReadonlySet<string>): PlannedCheck[] {
  const declared = table.columns.filter(({ type, dateFormat }) => type.kind !== 'untyped' || dateFormat);
  const isDeclared = (name: string): boolean => columnNamed(name, declared) !== undefined;
  const typed = scope.columns.filter(({ name, type }) => canBeUnreadable(type) && (isDeclared(name) || read.has(name)));
  return [undefined, ...typed.map(({ name }) => name)].flatMap((column) => {
    const check = column === undefined ? 'well_formed' : 'data_type';
    const state = run.addBuiltIn(table, check, column);
    const test = state?.test ?? builtInTest(check, { ...table, builtInChecks: {} }, column)!;
    const spec = (): CheckSpec =>
      column === undefined ? { kind: 'well-formed', test } : { kind: 'data-type', test, column };
    // A check that is switched off still counts the records that the tests have to skip.
    const skips = column === undefined || (read.has(column) && !alwaysHasValue(columnNamed(column, typed)!.type));
    return state || skips ? [new PlannedCheck({ spec, test: state })] : [];
  });
}
