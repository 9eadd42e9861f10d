import type { Rule } from '../../rule.js';
import { tableAggregationToEqualOtherTable } from '../table/table-aggregation-to-equal-other-table.js';
import { expressionBetween } from './expression-between.js';
import { expressionIsTrue } from './expression-is-true.js';

export const GENERAL_RULES: readonly Rule[] = [
  { ...tableAggregationToEqualOtherTable, name: 'dbt_expectations.equal_expression' },
  expressionBetween,
  expressionIsTrue,
];
