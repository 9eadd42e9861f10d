import { expr } from '../../expression/build.js';
import { columnOf, groupsOf } from '../arguments/columns.js';
import { expressionOf } from '../arguments/expressions.js';
import { textOf } from '../arguments/plain.js';
import type { Rule } from '../rule.js';

export const notNullProportion: Rule = {
  name: 'dbt_utils.not_null_proportion',
  arguments: ['column_name', 'at_least', 'at_most', 'group_by_columns'],
  shape: (args) => ({
    kind: 'aggregate',
    groupBy: groupsOf(args, 'group_by_columns'),
    measures: [{ name: 'not_null_proportion', expr: expr`count(${columnOf(args)}) * 1.0 / nullif(count(*), 0)` }],
    check: expr`not_null_proportion between ${expressionOf(args, 'at_least')} and ${expressionOf(args, 'at_most', '1')}`,
    subject: columnOf(args),
    complaint: `is not between ${textOf(args, 'at_least')} and ${textOf(args, 'at_most', '1')}`,
  }),
};
