import { expr } from '../../expression/build.js';
import { columnOf, groupsOf } from '../arguments/columns.js';
import type { Rule } from '../rule.js';

export const notConstant: Rule = {
  name: 'dbt_utils.not_constant',
  arguments: ['column_name', 'group_by_columns'],
  shape: (args) => ({
    kind: 'aggregate',
    groupBy: groupsOf(args, 'group_by_columns'),
    measures: [{ name: 'distinct_count', expr: expr`count(distinct ${columnOf(args)})` }],
    check: expr`distinct_count <> 1`,
    subject: columnOf(args),
    complaint: 'means that the column is constant',
    scaffolding: [{ name: 'filler_column', expr: expr`distinct_count` }],
  }),
};
