import { matchColumn } from '../data/column-names.js';
import { RowgateError } from '../data/errors.js';
import { nearest } from '../data/suggest.js';
import { withoutPlaceholders } from '../rules/built-in-checks.js';
import { bareTable, type Suite, type Table, type Test, tablesReadBy } from '../rules/suite.js';

export function tableNamed(suite: Suite, name: string): Table {
  return suite.tables.find((table) => table.name === name) ?? bareTable(name);
}

/** The name as the rules spell it. */
export function knownTable(suite: Suite, given: string): string {
  const names = [...new Set([...suite.tables.map(({ name }) => name), ...suite.tests.flatMap(tablesReadBy)])];
  const name = names[matchColumn(given, names)[0] ?? -1];
  if (name !== undefined) return name;
  const meant = nearest(given, names);
  throw new RowgateError(
    `The rules have no table '${given}'. ${meant ? `Did you mean '${meant}'?` : `They have ${names.join(', ')}.`}`,
  );
}

/** The tables that have tests of their own. A singular test only reads its tables, so it counts last. */
export function testedTables(tests: readonly Test[]): string[] {
  const own = withoutPlaceholders(tests);
  const generic = own.filter(({ rule }) => rule !== 'singular');
  return [...new Set((generic.length > 0 ? generic : own).flatMap(({ table }) => table ?? []))];
}

/** Says why a test can't be decided, if it can't. */
export type Objection = (test: Test) => string | undefined;

/** @param parents The tables for which there is a reference. */
export function objectionToEndless(parents: readonly string[], skipUnrunnable: boolean): Objection {
  return (test) => {
    const { shape } = test;
    if (shape.kind === 'query') return 'it runs as SQL over whole tables';
    if (shape.kind === 'lookup' && shape.parent.table === test.table && !parents.includes(test.table))
      return 'it refers to its own table, whose records may be yet to come';
    return objectionToRunning(test, parents, skipUnrunnable);
  };
}

export function objectionToRunning(
  { shape, table }: Test,
  parents: readonly string[],
  skipUnrunnable: boolean,
): string | undefined {
  if (shape.kind === 'broken') return skipUnrunnable && shape.needsMacro ? undefined : shape.reason.replace(/\.$/, '');
  if (shape.kind !== 'lookup' || skipUnrunnable || [table, ...parents].includes(shape.parent.table)) return undefined;
  return `its parent table '${shape.parent.table}' was not given`;
}

/** @param subject Who can't decide them: "An endless stream". */
export function refuseTests(subject: string, tests: readonly Test[], objection: Objection): void {
  const lines = tests.flatMap((test) => {
    const reason = objection(test);
    return reason === undefined ? [] : [`\n  ${test.name}: ${reason}.`];
  });
  if (lines.length > 0)
    throw new RowgateError(`${subject} can't decide these tests. Correct or exclude them:${lines.join('')}`);
}
