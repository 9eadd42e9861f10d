import { columnOf } from '../arguments/columns.js';
import type { Rule } from '../rule.js';

export const unique: Rule = {
  name: 'unique',
  arguments: ['column_name'],
  shape: (args) => ({
    kind: 'duplicate',
    keys: [{ name: 'unique_field', expr: columnOf(args) }],
    nulls: 'ignored',
    count: { name: 'n_records', stored: true },
  }),
};
