import { expressionIsTrue, relationships, unique, uniqueCombination } from '../config/code/common-tests.js';
import { defineRules, type TableRules } from '../config/code/define-rules.js';
import { defineTest, type TestConfig, type TestDefinition } from '../config/code/test-definition.js';
import type { InvalidRow } from '../data/invalid-row.js';
import { parseArgument } from '../rules/arguments.js';
import type { QueryPart, Shape } from '../rules/shape.js';
import type { Reference } from '../run/references/reference.js';
import type { StreamOptions } from './options.js';
import type { RecordOperator } from './record-operator.js';
import { validate } from './validate.js';

/** The one test's config, what is declared of its table, and how its stream runs. */
export interface ShapeOptions<T = unknown>
  extends TestConfig,
    Partial<Pick<TableRules, 'table' | 'columns' | 'primaryKey'>>,
    Pick<StreamOptions<T>, 'onResult' | 'attributes' | 'timezone' | 'window' | 'horizon' | 'position' | 'signal'>,
    Pick<StreamOptions<T>, 'positionAttribute'> {}

/**
 * Fails each record for which a SQL condition is false.
 *
 * @example
 * from(orders).pipe(checkRows('refund <= total', { primaryKey: 'id' }))
 */
export function checkRows<T = unknown>(condition: string, options?: ShapeOptions<T>): RecordOperator<T, InvalidRow> {
  return operatorOf((config) => expressionIsTrue(condition, config), options);
}

/**
 * Fails every record of a repeated key.
 *
 * @example
 * from(lines).pipe(checkUnique(['order_id', 'line_no']))
 */
export function checkUnique<T = unknown>(
  key: string | readonly string[],
  options?: ShapeOptions<T>,
): RecordOperator<T, InvalidRow> {
  return operatorOf(
    (config) => (typeof key === 'string' ? unique(key, config) : uniqueCombination(key, config)),
    options,
  );
}

/**
 * Fails each record whose key is not NULL, and is in no record of the parent.
 *
 * @example
 * from(orders).pipe(checkLookup('customer_id', { to: customers, field: 'id' }))
 */
export function checkLookup<T = unknown>(
  column: string,
  { to, field, ...options }: { readonly to: Reference; readonly field: string } & ShapeOptions<T>,
): RecordOperator<T, InvalidRow> {
  return operatorOf((config) => relationships(column, { ...config, to: 'reference', field }), options, {
    reference: to,
  });
}

/**
 * Fails the table, or each group, whose figure does not meet a comparison.
 *
 * @example
 * from(orders).pipe(checkAggregate('avg(total)', 'between 10 and 200', { groupBy: ['country'] }))
 */
export function checkAggregate<T = unknown>(
  figure: string,
  comparison: string,
  { groupBy = [], ...options }: { readonly groupBy?: readonly string[] } & ShapeOptions<T> = {},
): RecordOperator<T, InvalidRow> {
  const shape = (): Shape => ({
    kind: 'aggregate',
    groupBy: groupBy.map((text) => ({ name: text, expr: { kind: 'subject', text } })),
    measures: [{ name: 'figure', expr: parseArgument(figure, 'the figure') }],
    check: parseArgument(`figure ${comparison}`, 'the comparison'),
    complaint: `is not ${comparison}`,
  });
  return operatorOf(definitionOf('aggregate', shape), options);
}

/**
 * Runs SQL over the records in DuckDB when the source completes. Each row that it returns is a failure.
 *
 * @example
 * from(orders).pipe(checkQuery('select customer_id from {{ model }} group by 1 having count(*) > 100'))
 */
export function checkQuery<T = unknown>(sql: string, options?: ShapeOptions<T>): RecordOperator<T, InvalidRow> {
  const shape = (table: string): Shape => ({
    kind: 'query',
    parts: sql
      .split(/\{\{\s*model\s*\}\}/)
      .flatMap((text, at): QueryPart[] => (at === 0 ? [text] : [{ table, tested: true }, text])),
    complaint: 'The query returned this row.',
  });
  return operatorOf(definitionOf('singular', shape), options);
}

function definitionOf(rule: string, shape: (table: string) => Shape): (config: TestConfig) => TestDefinition {
  return (config) =>
    defineTest(config, (table) => ({ name: `${rule}_${table}`, alias: `${rule}_${table}`, rule, shape: shape(table) }));
}

function operatorOf<T>(
  define: (config: TestConfig) => TestDefinition,
  options: ShapeOptions<T> = {},
  references?: Record<string, Reference>,
): RecordOperator<T, InvalidRow> {
  const { table = 'records', columns, primaryKey, positionAttribute, ...rest } = options;
  const { onResult, attributes, timezone, window, horizon, position, signal, ...config } = rest;
  const rules = defineRules({ table, columns, primaryKey, tests: [define(config)] });
  return validate(rules, {
    table,
    references,
    onResult,
    attributes,
    timezone,
    window,
    horizon,
    position,
    positionAttribute,
    signal,
  });
}
