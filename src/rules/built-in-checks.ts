import { expr } from '../expression/build.js';
import { type BuiltInCheck, DEFAULT_THRESHOLDS, type Suite, type Table, type Test } from './suite.js';

/** The test that stands for a built-in check in the results. Undefined when it is switched off. */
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

/**
 * The built-in checks run on the tables that tests read. A table that declares types but has no test gets one that
 * asks nothing, so that it is read too. Such a stand-in is never run or reported itself.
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

/** The stand-ins count only where there is nothing else. */
export function withoutPlaceholders(tests: readonly Test[]): readonly Test[] {
  return tests.every(isTypeCheckPlaceholder) ? tests : tests.filter((test) => !isTypeCheckPlaceholder(test));
}
