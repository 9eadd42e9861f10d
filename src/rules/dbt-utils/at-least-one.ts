import { expr } from '../../expression/build.js';
import { columnOf, groupsOf } from '../arguments/columns.js';
import type { Rule } from '../rule.js';

export const atLeastOne: Rule = {
  name: 'dbt_utils.at_least_one',
  arguments: ['column_name', 'group_by_columns'],
  shape: (args) => ({
    kind: 'aggregate',
    groupBy: groupsOf(args, 'group_by_columns'),
    measures: [{ name: 'value_count', expr: expr`count(${columnOf(args)})` }],
    check: expr`value_count > 0`,
    subject: columnOf(args),
    complaint: 'is not at least 1',
    scaffolding: [{ name: 'filler_column', expr: expr`value_count` }],
  }),
};
