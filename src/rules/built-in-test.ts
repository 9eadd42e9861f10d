import { type BuiltInCheck, DEFAULT_THRESHOLDS, type Table, type Test } from './suite.js';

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
