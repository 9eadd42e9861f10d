import { matchColumn } from '../data/column-names.js';
import { RowgateError } from '../data/errors.js';
import { nearest } from '../data/suggest.js';
import { withoutPlaceholders } from '../rules/built-in-checks.js';
import { whyUnparsed } from '../rules/needs-database.js';
import { type Suite, type Test, tablesReadBy } from '../rules/suite.js';

/** Finds a table's name as it is written in the rules. */
export function knownTable(suite: Suite, given: string): string {
  const names = [...new Set([...suite.tables.map(({ name }) => name), ...suite.tests.flatMap(tablesReadBy)])];
  const name = names[matchColumn(given, names)[0] ?? -1];
  if (name !== undefined) return name;
  const meant = nearest(given, names);
  throw new RowgateError(
    `The rules have no table '${given}'. ${meant ? `Did you mean '${meant}'?` : `They have ${names.join(', ')}.`}`,
  );
}

/**
 * The tables that have tests of their own. Singular tests only read their tables, so they count only if there are no
 * other tests.
 */
export function testedTables(tests: readonly Test[]): string[] {
  const own = withoutPlaceholders(tests);
  const generic = own.filter(({ rule }) => rule !== 'singular');
  return [...new Set((generic.length > 0 ? generic : own).flatMap(({ table }) => table ?? []))];
}

/** Returns the reason why a test can't run here, or undefined if it can. */
export type Refusal = (test: Test) => string | undefined;

/** @param parents The tables for which there is a reference. */
export function whyNotEndless(parents: readonly string[], skipUnrunnable: boolean): Refusal {
  return (test) => {
    const { shape } = test;
    if (shape.kind === 'query') return 'it runs as SQL over whole tables';
    if (shape.kind === 'lookup' && shape.parent.table === test.table && !parents.includes(test.table))
      return 'it refers to its own table, whose records may be yet to come';
    return whyNotRunnable(test, parents, skipUnrunnable);
  };
}

export function whyNotRunnable(
  { shape, table, where }: Test,
  parents: readonly string[],
  skipUnrunnable: boolean,
): string | undefined {
  if (shape.kind === 'broken') return skipUnrunnable && shape.needsMacro ? undefined : shape.reason.replace(/\.$/, '');
  const unparsed = skipUnrunnable ? undefined : whyUnparsed({ shape, where });
  if (unparsed !== undefined) return unparsed.replace(/\.$/, '');
  if (shape.kind !== 'lookup' || skipUnrunnable || [table, ...parents].includes(shape.parent.table)) return undefined;
  return `its parent table '${shape.parent.table}' was not given`;
}

/** @param subject The start of the error message, such as "An endless stream". */
export function refuseTests(subject: string, tests: readonly Test[], refusal: Refusal): void {
  const lines = tests.flatMap((test) => {
    const reason = refusal(test);
    return reason === undefined ? [] : [`\n  ${test.name}: ${reason}.`];
  });
  if (lines.length > 0)
    throw new RowgateError(`${subject} can't decide these tests. Correct or exclude them:${lines.join('')}`);
}
