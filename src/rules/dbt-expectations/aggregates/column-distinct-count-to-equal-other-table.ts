import { expr } from '../../../expression/build.js';
import { columnOf } from '../../arguments/columns.js';
import { isGiven } from '../../arguments/plain.js';
import { COMPARISON_ARGUMENTS, equalFigures } from '../../forms/equal-figures.js';
import type { Rule } from '../../rule.js';

export const columnDistinctCountToEqualOtherTable: Rule = {
  name: 'dbt_expectations.expect_column_distinct_count_to_equal_other_table',
  arguments: ['column_name', 'compare_column_name', ...COMPARISON_ARGUMENTS],
  shape(args, table) {
    const ours = columnOf(args);
    const theirs = isGiven(args, 'compare_column_name') ? columnOf(args, 'compare_column_name') : ours;
    const counts = [expr`count(distinct ${ours})`, expr`count(distinct ${theirs})`] as const;
    return { ...equalFigures(args, table, ...counts, 'number of distinct values'), subject: ours };
  },
};
