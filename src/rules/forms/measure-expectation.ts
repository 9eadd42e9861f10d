import { column, expr } from '../../expression/build.js';
import type { Expr } from '../../expression/tree.js';
import { columnOf, groupsOf } from '../arguments/columns.js';
import { call, conditionOf, expressionOf } from '../arguments/expressions.js';
import { textOf } from '../arguments/plain.js';
import { BETWEEN_ARGUMENTS, betweenOf, type Range } from '../arguments/range.js';
import type { Arguments, Rule } from '../rule.js';
import { FALSE_EXPRESSION } from './row-expectation.js';

interface Measure {
  /** The result column. */
  readonly name: string;
  readonly arguments: readonly string[];
  of(args: Arguments): { readonly expr: Expr; readonly subject?: Expr | undefined };
}

interface Demand {
  readonly arguments: readonly string[];
  of(args: Arguments): Pick<Range, 'holds' | 'description'>;
}

export function columnMeasure(name: string, aggregate: (value: Expr) => Expr): Measure {
  return {
    name,
    arguments: ['column_name'],
    of: (args) => ({ expr: aggregate(columnOf(args)), subject: columnOf(args) }),
  };
}

export const ROW_COUNT: Measure = { name: 'row_count', arguments: [], of: () => ({ expr: expr`count(*)` }) };

export const DISTINCT_COUNT = columnMeasure('distinct_count', (value) => expr`count(distinct ${value})`);

export const BETWEEN: Demand = { arguments: BETWEEN_ARGUMENTS, of: betweenOf };

const WORDS = { '=': '', '>': 'greater than ', '<': 'less than ' };

/** @param ignored Arguments that dbt_expectations documents for the test, and that change nothing. */
export function comparedWith(operator: keyof typeof WORDS, argument: string, ...ignored: string[]): Demand {
  return {
    arguments: [argument, ...ignored],
    of: (args) => ({
      holds: (figure) => call(operator, figure, expressionOf(args, argument)),
      description: WORDS[operator] + textOf(args, argument),
    }),
  };
}

/** A dbt_expectations test of one figure for each group of `group_by`, or for the whole table. */
export function measureExpectation(name: string, measure: Measure, demand: Demand): Rule {
  return {
    name: `dbt_expectations.${name}`,
    arguments: [...measure.arguments, ...demand.arguments, 'group_by', 'row_condition'],
    shape(args) {
      const measured = measure.of(args);
      const { holds, description } = demand.of(args);
      return {
        kind: 'aggregate',
        filter: conditionOf(args),
        groupBy: groupsOf(args, 'group_by'),
        measures: [{ name: measure.name, expr: measured.expr }],
        check: holds(column(measure.name)),
        subject: measured.subject,
        complaint: `is not ${description}`,
        scaffolding: [FALSE_EXPRESSION],
      };
    },
  };
}
