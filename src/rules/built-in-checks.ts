import { expr } from '../expression/build.js';
import { type BuiltInCheck, DEFAULT_THRESHOLDS, type Suite, type Table, type Test } from './suite.js';

/** The test under which a built-in check appears in the results. Undefined when the check is switched off. */
export function builtInTest(check: BuiltInCheck, table: Table, column?: string): Test | undefined {
  const { enabled = true, ...thresholds } = table.builtInChecks[check] ?? {};
  if (!enabled) return undefined;
  const name = [check, table.name, ...(column === undefined ? [] : [column])].join('_');
  return {
    ...DEFAULT_THRESHOLDS,
    severity: check === 'not_empty' ? 'warn' : 'error',
    ...thresholds,
    name,
    alias: name,
    rule: check,
    table: table.name,
    shape: { kind: 'broken', reason: 'A built-in check has no shape.' },
    tags: [],
    storeAs: 'ephemeral',
  };
}

/** The table, with the default severity that its `columns` check has when just these columns are absent. */
export function lackingColumns(table: Table, absent: readonly string[]): Table {
  const isOnlyDocumented = (name: string): boolean =>
    table.columns.some((each) => each.name === name && each.isOnlyDocumented);
  const { builtInChecks } = table;
  if (absent.length === 0 || !absent.every(isOnlyDocumented) || builtInChecks.columns?.errorIf !== undefined)
    return table;
  return { ...table, builtInChecks: { ...builtInChecks, columns: { severity: 'warn', ...builtInChecks.columns } } };
}

/**
 * The built-in checks run only on tables that some test reads. So a table that declares types but has no test gets a
 * placeholder test, which is never run or reported itself.
 */
export function typeCheckPlaceholders({ tables, tests }: Suite): Test[] {
  const tested = new Set(tests.map(({ table }) => table));
  return tables
    .filter(({ name, columns }) => !tested.has(name) && columns.some(({ type }) => type.kind !== 'untyped'))
    .map(({ name: table }) => ({
      ...DEFAULT_THRESHOLDS,
      ...{ name: `data_type_${table}`, alias: `data_type_${table}`, rule: 'data_type', table, tags: [] },
      shape: { kind: 'row', check: expr`true`, complaint: '' },
      storeAs: 'ephemeral',
    }));
}

export function isTypeCheckPlaceholder({ rule, shape }: Test): boolean {
  return rule === 'data_type' && shape.kind === 'row';
}

/** Drops the placeholders, unless there are no other tests. */
export function withoutPlaceholders(tests: readonly Test[]): readonly Test[] {
  return tests.every(isTypeCheckPlaceholder) ? tests : tests.filter((test) => !isTypeCheckPlaceholder(test));
}
