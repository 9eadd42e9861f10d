import { namedSubject } from '../../arguments/columns.js';
import { conditionOf } from '../../arguments/expressions.js';
import { textOf } from '../../arguments/plain.js';
import type { Rule } from '../../rule.js';

export const columnValuesToBeUnique: Rule = {
  name: 'dbt_expectations.expect_column_values_to_be_unique',
  arguments: ['column_name', 'row_condition'],
  shape: (args) => ({
    kind: 'duplicate',
    filter: conditionOf(args),
    keys: [namedSubject(textOf(args, 'column_name'))],
    nulls: 'ignored',
    count: { name: 'n_records', stored: true },
  }),
};
