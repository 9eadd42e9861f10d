import { expr } from '../../../expression/build.js';
import { expressionOf } from '../../arguments/expressions.js';
import { tableOf } from '../../arguments/plain.js';
import { COMPARISON_ARGUMENTS, equalFigures, GROUP_ARGUMENTS } from '../../forms/equal-figures.js';
import type { Rule } from '../../rule.js';

export const tableRowCountToEqualOtherTable: Rule = {
  name: 'dbt_expectations.expect_table_row_count_to_equal_other_table',
  arguments: [...COMPARISON_ARGUMENTS, ...GROUP_ARGUMENTS, 'factor'],
  shape(args, table) {
    const scaled = expr`count(*) * ${expressionOf(args, 'factor', '1')}`;
    return equalFigures(
      { ...args, compare_model: tableOf(args, 'compare_model') },
      table,
      expr`count(*)`,
      scaled,
      'number of records',
    );
  },
};
