export {
  acceptedRange,
  acceptedValues,
  type Bound,
  expressionIsTrue,
  matchesRegex,
  notNull,
  relationships,
  unique,
  uniqueCombination,
} from './common-tests.js';
export { type CustomConfig, custom } from './custom.js';
export { dbtTest, type TestArgument } from './dbt-test.js';
export { type ColumnDefinition, defineRules, type TableRules } from './define-rules.js';
export type { TestConfig, TestDefinition } from './test-definition.js';
