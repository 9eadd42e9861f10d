import { columnOf } from '../arguments/columns.js';
import { conditionOf } from '../arguments/expressions.js';
import { tableOf } from '../arguments/plain.js';
import type { Rule } from '../rule.js';

export const relationshipsWhere: Rule = {
  name: 'dbt_utils.relationships_where',
  arguments: ['column_name', 'to', 'field', 'from_condition', 'to_condition'],
  shape: (args) => ({
    kind: 'lookup',
    filter: conditionOf(args, 'from_condition'),
    key: { name: 'id', expr: columnOf(args) },
    parent: { table: tableOf(args, 'to'), key: columnOf(args, 'field'), filter: conditionOf(args, 'to_condition') },
  }),
};
