import { columnOf } from '../arguments/columns.js';
import { tableOf } from '../arguments/plain.js';
import type { Rule } from '../rule.js';

export const relationships: Rule = {
  name: 'relationships',
  arguments: ['column_name', 'to', 'field'],
  shape: (args) => ({
    kind: 'lookup',
    key: { name: 'from_field', expr: columnOf(args) },
    parent: { table: tableOf(args, 'to'), key: columnOf(args, 'field') },
  }),
};
