export * from './config/code/index.js';
export { type LoadOptions, loadRules } from './config/load-rules.js';
export { type ErrorCode, RowgateError } from './data/errors.js';
export type { InvalidRow, Severity } from './data/invalid-row.js';
export type { Limits, ReadingOptions } from './data/reading-options.js';
export type { ExportDestination, TableWriter } from './export/destination.js';
export type { InputFormat } from './formats/registry.js';
export type { FailedRule } from './gate/verdicts.js';
export type { Checked } from './library/checked.js';
export type { Counters, TestCounters } from './library/counters.js';
export { exportTo, type SinkOperator, type SinkOptions } from './library/export-to.js';
export { gate } from './library/gate.js';
export { gateRecords } from './library/gate-records.js';
export { gateStream } from './library/gate-stream.js';
export { type OpenGate, openGate } from './library/open-gate.js';
export type { RecordOptions, StreamOptions } from './library/options.js';
export { type Paced, pull } from './library/pull.js';
export { type ReadOptions, readRecords } from './library/reading/read-records.js';
export { type CheckerOptions, recordChecker } from './library/record-checker.js';
export type { Counting, RecordOperator } from './library/record-operator.js';
export {
  checkAggregate,
  checkLookup,
  checkQuery,
  checkRows,
  checkUnique,
  type ShapeOptions,
} from './library/shape-operators.js';
export { validate } from './library/validate.js';
export type { Suite, SuiteOf } from './rules/suite.js';
export type { Progress, RunOptions, RunOutcome } from './run/options.js';
export type { KeyLookup, Reference } from './run/references/reference.js';
export { runTests } from './run/run-tests.js';
export type { Samples, Status, StoredFailures, Summary, TableSummary, TestResult } from './verdict/summary.js';
