import { columnNamed, looseName } from '../../data/column-names.js';
import type { NamedType } from '../../data/data-type.js';
import { arrayOf, levelsTo } from '../../data/element-path.js';
import { levelIn } from '../../expression/binding/array-calls.js';
import { builtInTest } from '../../rules/built-in-checks.js';
import type { Test } from '../../rules/suite.js';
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
  const typedElements = (scope.elements ?? []).filter(({ type }) => canBeUnreadable(type));
  const levels = [...read, ...typedElements.map(({ name }) => name)].flatMap((name) => levelsTo(levelIn(name, scope)));
  const plan = (column: string | undefined, skips: boolean, specOf: (test: Test) => CheckSpec): PlannedCheck[] => {
    const check = column === undefined ? 'well_formed' : 'data_type';
    const state = run.addBuiltIn(table, check, column);
    const test = state?.test ?? builtInTest(check, { ...table, builtInChecks: {} }, column)!;
    // A check that is switched off still counts the records that the tests have to skip.
    return state || skips ? [new PlannedCheck({ spec: () => specOf(test), test: state })] : [];
  };
  const typeChecks = (kind: 'data-type' | 'element-type', columns: readonly NamedType[]): PlannedCheck[] =>
    columns.flatMap(({ name: column, type }) =>
      plan(column, read.has(column) && !alwaysHasValue(type), (test) => ({ kind, test, column })),
    );
  return [
    ...plan(undefined, true, (test) => ({ kind: 'well-formed', test })),
    ...typeChecks('data-type', typed),
    ...[...new Map(levels.map((level) => [looseName(level), level])).values()].flatMap((level) =>
      plan(arrayOf(level), true, (test) => ({ kind: 'array', test, level })),
    ),
    ...typeChecks('element-type', typedElements),
  ];
}
