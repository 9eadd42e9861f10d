import { expr } from '../../../expression/build.js';
import { BETWEEN_ARGUMENTS } from '../../arguments/range.js';
import { quantileBetween } from '../../forms/quantile.js';
import type { Rule } from '../../rule.js';

export const columnMedianToBeBetween: Rule = {
  name: 'dbt_expectations.expect_column_median_to_be_between',
  arguments: ['column_name', ...BETWEEN_ARGUMENTS, 'group_by', 'row_condition'],
  shape: (args, table) => quantileBetween(args, table, expr`0.5`, 'median'),
};
