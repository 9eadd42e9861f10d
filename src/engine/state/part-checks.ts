import { ALIAS_ADVICE } from '../../data/aliases.js';
import { matchColumn } from '../../data/column-names.js';
import { levelOf, rootOf } from '../../data/element-path.js';
import { lackingColumns } from '../../rules/built-in-checks.js';
import { isTypeCheck } from '../checks/build-check.js';
import type { Run } from './run.js';
import type { Header } from './settings.js';
import { hasColumn } from './table-plan.js';
import type { TableState } from './table-state.js';
import { rowsAboutTable, type TestRows } from './test-rows.js';

/** The built-in checks that look at each part, once the table has been read. */
export function judgeParts(run: Run, table: TableState): TestRows[] {
  const tested = run.tested.has(table.plan.table.name);
  const rows: TestRows[] = [];
  const { columns, primaryKey } = table.plan.table;
  const optional = new Set(columns.filter((column) => column.optional).map(({ name }) => name));
  const required = [...new Set([...columns.map(({ name }) => name), ...primaryKey])].filter(
    (name) => !optional.has(name),
  );
  const hasOthers = (header: Header): boolean =>
    header.columns!.some(({ name }) => matchColumn(name, columns).length === 0);
  // An array that is declared itself is reported once.
  const lacksArray = (header: Header, path: string): boolean =>
    !hasColumn(header, rootOf(path)) && matchColumn(rootOf(path), columns).length === 0;
  const lacking = table.parts.flatMap(({ header }) =>
    required
      .filter((name) => !hasColumn(header, name) && (!levelOf(name) || lacksArray(header, name)))
      .map((name) => ({
        path: header.name,
        attribute: name,
        explanation: `${header.name} has no column '${name}', which the rules declare.${hasOthers(header) ? ` ${ALIAS_ADVICE}` : ''}`,
      })),
  );
  const empty = table.parts
    .filter(({ records }) => tested && records === 0)
    .map(({ header }) => ({ path: header.name, attribute: null, explanation: `${header.name} has no records.` }));

  const rules = lackingColumns(
    table.plan.table,
    lacking.map(({ attribute }) => attribute),
  );
  for (const [check, faults] of [
    ['columns', lacking],
    ['not_empty', empty],
  ] as const) {
    const state = run.addBuiltIn(rules, check);
    if (state === undefined) continue;
    try {
      state.wholeTable = true;
      state.evaluated = table.records;
      run.openResults(state, { resultColumns: [] }, table.plan).judge.addCount(faults.length);
    } catch (error) {
      state.stopOn(error);
    }
    for (const { path, attribute, explanation } of faults) {
      const evidence = { recordId: null, attribute, value: null, explanation, attributes: null };
      rows.push(rowsAboutTable(state, [evidence], path, run.settings.identity));
    }
  }
  for (const notice of table.readingNotices.list()) run.notices.add(notice);
  for (const { spec, test, resultCount: count } of table.checks) {
    if (test === undefined && count > 0 && 'test' in spec && (spec.kind === 'well-formed' || isTypeCheck(spec)))
      run.notices.add(
        `${spec.test.name} is switched off, and tests skipped ${count} record${count === 1 ? '' : 's'} that it would fail. To see them, give it severity: warn instead.`,
      );
  }
  for (const { header, skippedLines } of table.parts) {
    if (skippedLines > 0) run.notices.add(skippedLinesNotice(header.name, skippedLines));
  }
  return rows;
}

export function skippedLinesNotice(path: string, lines: number): string {
  return `${path}: skipped ${lines} blank or separator-only line${lines === 1 ? '' : 's'}.`;
}
