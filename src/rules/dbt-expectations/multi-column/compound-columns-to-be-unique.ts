import { columnListOf } from '../../arguments/columns.js';
import { unignoredRecords } from '../../arguments/missing-values.js';
import type { Rule } from '../../rule.js';

export const compoundColumnsToBeUnique: Rule = {
  name: 'dbt_expectations.expect_compound_columns_to_be_unique',
  arguments: ['column_list', 'ignore_row_if', 'quote_columns', 'row_condition'],
  shape(args) {
    const keys = columnListOf(args, 'column_list');
    const values = keys.map((key) => key.expr);
    return {
      kind: 'duplicate',
      filter: unignoredRecords(args, values),
      keys,
      nulls: 'equal',
      count: { name: 'n_records', stored: true },
    };
  },
};
