import { columnListOf } from '../arguments/columns.js';
import type { Rule } from '../rule.js';

export const uniqueCombinationOfColumns: Rule = {
  name: 'dbt_utils.unique_combination_of_columns',
  arguments: ['combination_of_columns', 'quote_columns'],
  shape: (args) => ({
    kind: 'duplicate',
    keys: columnListOf(args, 'combination_of_columns'),
    nulls: 'equal',
    count: { name: 'n_records', stored: false },
  }),
};
