import { expressionOf } from '../../arguments/expressions.js';
import { textOf } from '../../arguments/plain.js';
import { COMPARISON_ARGUMENTS, equalFigures, GROUP_ARGUMENTS } from '../../forms/equal-figures.js';
import type { Rule } from '../../rule.js';

export const tableAggregationToEqualOtherTable: Rule = {
  name: 'dbt_expectations.expect_table_aggregation_to_equal_other_table',
  arguments: [
    'expression',
    'compare_expression',
    ...COMPARISON_ARGUMENTS,
    ...GROUP_ARGUMENTS,
    'tolerance',
    'tolerance_percent',
  ],
  shape(args, table) {
    const text = textOf(args, 'expression');
    return equalFigures(
      args,
      table,
      expressionOf(args, 'expression'),
      expressionOf(args, 'compare_expression', text),
      text,
    );
  },
};
