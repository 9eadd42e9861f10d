export { type LoadOptions, loadRules } from './config/load-rules.js';
export { RowgateError } from './data/errors.js';
export type { InvalidRow } from './data/invalid-row.js';
export * from './rules/code/index.js';
export type { Suite } from './rules/suite.js';
export type { RunOptions, RunOutcome } from './run/options.js';
export { runTests } from './run/run-tests.js';
export type { Summary, TestResult } from './verdict/summary.js';
