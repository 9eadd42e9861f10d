import { TableArgument } from '../../rules/rule.js';
import type { AnyRecord, ColumnName } from './column-path.js';
import { dbtTest, ruleTest, type TestArgument } from './dbt-test.js';
import { checkedLast, type TestConfig, type TestDefinition } from './test-definition.js';

/** A string is a value, not SQL: `'2025-01-31'`, `'19.99'`. */
export type Bound = number | bigint | string | Date;

interface Within {
  /** With `record`, an array's elements are compared only with the others of their record. */
  readonly within?: 'record' | 'table';
}

/**
 * Fails each record in which the column is NULL or absent.
 *
 * @example
 * notNull('email', { errorIf: '>12' })
 */
export const notNull = checkedLast(function notNull<Row = AnyRecord, Name extends string = string>(
  column: ColumnName<Row, Name>,
  config?: TestConfig,
): TestDefinition<Row> {
  return dbtTest('not_null', { column_name: column }, config);
});

/**
 * Fails each record whose value occurs more than once. NULLs are ignored, and thresholds count the repeated values.
 *
 * @example
 * unique('order_id')
 * unique('items[].sku', { within: 'record' })
 */
export const unique: typeof notNull & typeof uniqueTest = checkedLast(uniqueTest);

// With the signature of `notNull` as well, a choice between the two can be called.
function uniqueTest<Row = AnyRecord, Name extends string = string>(
  column: ColumnName<Row, Name>,
  { within, ...config }: Within & TestConfig = {},
): TestDefinition<Row> {
  return dbtTest('unique', { column_name: column, within }, config);
}

/**
 * Fails each record whose combination of values occurs more than once. NULL equals NULL.
 *
 * @example
 * uniqueCombination(['order_id', 'line'])
 */
export const uniqueCombination = checkedLast(function uniqueCombination<Row = AnyRecord, Name extends string = string>(
  columns: readonly ColumnName<Row, Name>[],
  { within, ...config }: Within & TestConfig = {},
): TestDefinition<Row> {
  return dbtTest('dbt_utils.unique_combination_of_columns', { combination_of_columns: columns, within }, config);
});

/**
 * Fails each record whose value is not listed. NULLs are ignored, and thresholds count the distinct bad values.
 *
 * @example
 * acceptedValues('status', ['placed', 'shipped'], { severity: 'warn' })
 */
export const acceptedValues = checkedLast(function acceptedValues<Row = AnyRecord, Name extends string = string>(
  column: ColumnName<Row, Name>,
  values: readonly (string | number | bigint | boolean)[],
  config?: TestConfig,
): TestDefinition<Row> {
  const escaped = values.map((value) => (typeof value === 'string' ? doubleQuotes(value) : value));
  return dbtTest('accepted_values', { column_name: column, values: escaped }, config);
});

/**
 * Fails each record whose value is not in the column `field` of the table `to`. NULLs are ignored.
 *
 * @example
 * relationships('customer_id', { to: 'customers', field: 'id' })
 */
export const relationships = checkedLast(function relationships<Row = AnyRecord, Name extends string = string>(
  column: ColumnName<Row, Name>,
  { to, field, ...config }: { readonly to: string; readonly field: string } & TestConfig,
): TestDefinition<Row> {
  return ruleTest('relationships', { column_name: column, to: new TableArgument(to), field }, config);
});

/**
 * Fails each record whose value is out of range. NULLs are ignored. The bounds are included unless `inclusive` is false.
 *
 * @example
 * acceptedRange('quantity', { min: 1, max: 100, errorIf: '> 0.5%' })
 */
export const acceptedRange = checkedLast(function acceptedRange<Row = AnyRecord, Name extends string = string>(
  column: ColumnName<Row, Name>,
  {
    min,
    max,
    inclusive,
    ...config
  }: { readonly min?: Bound; readonly max?: Bound; readonly inclusive?: boolean } & TestConfig,
): TestDefinition<Row> {
  const args = { column_name: column, min_value: boundAsSql(min), max_value: boundAsSql(max), inclusive };
  return dbtTest('dbt_utils.accepted_range', args, config);
});

/**
 * Fails each record whose value is NULL, or has no match anywhere in it. A string is a PostgreSQL pattern.
 * A `RegExp` keeps its flags `i`, `m` and `s`. Either is matched in linear time, so it can have no back-reference.
 *
 * @example
 * matchesRegex('sku', /^[A-Z]{3}-\d{4}$/)
 */
export const matchesRegex = checkedLast(function matchesRegex<Row = AnyRecord, Name extends string = string>(
  column: ColumnName<Row, Name>,
  pattern: string | RegExp,
  config?: TestConfig,
): TestDefinition<Row> {
  const { source, flags } = typeof pattern === 'string' ? { source: pattern } : asPostgresPattern(pattern);
  const args = { column_name: column, regex: doubleQuotes(source), flags };
  return dbtTest('dbt_expectations.expect_column_values_to_match_regex', args, config);
});

/**
 * Fails each record for which a SQL condition is false. A NULL result passes, unless `nullFails` is set.
 *
 * @example
 * expressionIsTrue('shipped_at >= placed_at', { where: "status = 'shipped'" })
 */
export function expressionIsTrue(expression: string, config?: TestConfig): TestDefinition {
  return dbtTest('dbt_utils.expression_is_true', { expression }, config);
}

/** The rules read two quotes as one, as dbt does. */
function doubleQuotes(text: string): string {
  return text.replaceAll("'", "''");
}

function boundAsSql(bound: Bound | undefined): TestArgument | undefined {
  if (bound instanceof Date) return `'${bound.toISOString()}'`;
  return typeof bound === 'string' ? `'${doubleQuotes(bound)}'` : bound;
}

const CLASS_OR_ESCAPE = /\[(?:\\.|[^\]\\])*\]|\\./g;

/** PostgreSQL reads `\b` as a backspace. */
const BOUNDARIES: Readonly<Record<string, string>> = { '\\b': '\\y', '\\B': '\\Y' };

/** Translates a `RegExp` to a PostgreSQL pattern, in which a dot matches a line break by default. */
function asPostgresPattern({ source, ignoreCase, multiline, dotAll }: RegExp): {
  source: string;
  flags?: string | undefined;
} {
  const dotSkipsLines = !dotAll && source.replaceAll(CLASS_OR_ESCAPE, '').includes('.');
  const lines = multiline ? (dotSkipsLines ? 'n' : 'w') : dotSkipsLines ? 'p' : '';
  return {
    source: source.replaceAll(CLASS_OR_ESCAPE, (token) => BOUNDARIES[token] ?? token),
    flags: `${ignoreCase ? 'i' : ''}${lines}` || undefined,
  };
}
