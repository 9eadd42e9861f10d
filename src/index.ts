export * from './config/code/index.js';
export { type LoadOptions, loadRules } from './config/load-rules.js';
export { RowgateError } from './data/errors.js';
export type { InvalidRow } from './data/invalid-row.js';
export type { Checked } from './library/checked.js';
export { exportTo, type SinkOperator, type SinkOptions } from './library/export-to.js';
export { gate } from './library/gate.js';
export { gateRecords } from './library/gate-records.js';
export { gateStream } from './library/gate-stream.js';
export type { RecordOperator } from './library/intake-operator.js';
export { type OpenGate, openGate } from './library/open-gate.js';
export type { KeyLookup, Reference, StreamOptions } from './library/options.js';
export { pull } from './library/pull.js';
export { type CheckerOptions, recordChecker } from './library/record-checker.js';
export {
  checkAggregate,
  checkLookup,
  checkQuery,
  checkRows,
  checkUnique,
  type ShapeOptions,
} from './library/shape-operators.js';
export { validate } from './library/validate.js';
export type { Suite } from './rules/suite.js';
export type { Counters } from './run/live/counters.js';
export type { RunOptions, RunOutcome } from './run/options.js';
export { runTests } from './run/run-tests.js';
export type { FailedRule } from './stream/gate/sieve.js';
export type { Summary, TestResult } from './verdict/summary.js';
export type { ExportDestination, TableWriter } from './write/destination.js';
