import { TestError } from '../../../data/errors.js';
import { expressionOf } from '../../arguments/expressions.js';
import { textOf } from '../../arguments/plain.js';
import { BETWEEN_ARGUMENTS } from '../../arguments/range.js';
import { quantileBetween } from '../../forms/quantile.js';
import type { Rule } from '../../rule.js';

export const columnQuantileValuesToBeBetween: Rule = {
  name: 'dbt_expectations.expect_column_quantile_values_to_be_between',
  arguments: ['column_name', 'quantile', ...BETWEEN_ARGUMENTS, 'group_by', 'row_condition'],
  shape(args, table) {
    const text = textOf(args, 'quantile');
    if (!(Number.parseFloat(text) >= 0 && Number(text) <= 1))
      throw new TestError(`quantile must be a number from 0 to 1, not '${text}'`);
    return quantileBetween(args, table, expressionOf(args, 'quantile'), 'quantile');
  },
};
