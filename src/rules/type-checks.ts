import { expr } from '../expression/build.js';
import { DEFAULT_THRESHOLDS, type Suite, type Test } from './suite.js';

/**
 * The built-in checks run on the tables that tests read. A table that declares types but has no test gets one that
 * asks nothing, so that it is read too. Such a stand-in is never run or reported itself.
 */
export function typeCheckStandIns({ tables, tests }: Suite): Test[] {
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

export function isStandIn({ rule, shape }: Test): boolean {
  return rule === 'data_type' && shape.kind === 'row';
}

/** The stand-ins count only where there is nothing else. */
export function preferTests(tests: readonly Test[]): readonly Test[] {
  return tests.every(isStandIn) ? tests : tests.filter((test) => !isStandIn(test));
}
