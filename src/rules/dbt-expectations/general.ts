import { column } from '../../expression/build.js';
import { childrenOf, type Expr } from '../../expression/tree.js';
import {
  BETWEEN_ARGUMENTS,
  betweenOf,
  completeCondition,
  conditionOf,
  expressionOf,
  groupsOf,
  textOf,
} from '../arguments.js';
import type { Arguments, Rule } from '../rule.js';
import type { AggregateShape, RowShape } from '../shape.js';
import { tableAggregationToEqualOtherTable } from './table.js';
import { FALSE_EXPRESSION } from './templates.js';

const FREE_ARGUMENTS = ['expression', 'group_by_columns', 'row_condition'];

/** In SQL that only a database may know, the signs that it reads many rows: a window, or a common aggregate. */
const MANY_ROWS =
  /\)\s*(?:over\b|within\s+group)|\b(?:count(?:_?if)?|sum|avg|min|max|median|mode|corr|any_value|listagg|(?:stddev|var|covar|regr|approx|percentile|quantile|bool|logical)_\w+|variance|\w+_agg)\s*\(/i;
/** With up to two levels of brackets inside. */
const SUBQUERY = /\(\s*select\b(?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)/gi;

/** Tests the user's own `expression`: for each group if it has an aggregate, and otherwise for each record. */
function freeExpectation(args: Arguments, holds: (value: Expr) => Expr, complaint: string): RowShape | AggregateShape {
  const value = expressionOf(args, 'expression');
  const groupBy = groupsOf(args, 'group_by_columns');
  const common = { filter: conditionOf(args), complaint };
  const sql = value.written?.text.replaceAll(/'[^']*'/g, '').replaceAll(SUBQUERY, '') ?? '';
  if (groupBy.length === 0 && !aggregates(value) && !MANY_ROWS.test(sql))
    return { kind: 'row', ...common, check: holds(value), scaffolding: [FALSE_EXPRESSION] };
  const measures = [{ name: 'expression', expr: value }];
  return { kind: 'aggregate', ...common, groupBy, measures, check: holds(column('expression')) };
}

function aggregates(node: Expr): boolean {
  return node.kind === 'aggregate' || childrenOf(node).some(aggregates);
}

const expressionBetween: Rule = {
  name: 'dbt_expectations.expression_between',
  arguments: [...FREE_ARGUMENTS, ...BETWEEN_ARGUMENTS],
  shape(args) {
    const { holds, description } = betweenOf(args);
    return freeExpectation(args, holds, `does not keep ${textOf(args, 'expression').trim()} ${description}`);
  },
};

const expressionIsTrue: Rule = {
  name: 'dbt_expectations.expression_is_true',
  arguments: [...FREE_ARGUMENTS, 'test_condition'],
  shape(args) {
    const condition = textOf(args, 'test_condition', '= true');
    const complaint = `does not satisfy (${textOf(args, 'expression').trim()}) ${condition}`;
    return freeExpectation(args, (value) => completeCondition(value, condition), complaint);
  },
};

export const GENERAL_RULES: readonly Rule[] = [
  { ...tableAggregationToEqualOtherTable, name: 'dbt_expectations.equal_expression' },
  expressionBetween,
  expressionIsTrue,
];
