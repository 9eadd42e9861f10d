import { rootOf } from '../../data/element-path.js';
import { expr } from '../../expression/build.js';
import { builtInTest, lackingColumns } from '../../rules/built-in-checks.js';
import type { Test } from '../../rules/suite.js';
import { findColumn, type SourceTable } from './source-table.js';

/** Undefined when the check is switched off. */
export function notEmptyTest({ rules }: SourceTable): Test | undefined {
  const test = builtInTest('not_empty', rules);
  const measures = [{ name: 'records', expr: expr`count(*)` }];
  const complaint = 'means that the table is empty, so it meets every other test';
  return test && { ...test, shape: { kind: 'aggregate', groupBy: [], measures, check: expr`records > 0`, complaint } };
}

/** Undefined unless the table lacks a declared column, and the check is on. */
export function missingColumnsTest(table: SourceTable): Test | undefined {
  const names = table.rules.columns
    .filter(({ name, optional }) => !optional && !findColumn(table, name) && !findColumn(table, rootOf(name)))
    .map(({ name }) => name);
  const test = names.length > 0 ? builtInTest('columns', lackingColumns(table.rules, names)) : undefined;
  return test && { ...test, shape: { kind: 'columns', expects: { kind: 'contains', names } } };
}
