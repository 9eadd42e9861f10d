import { tableOf } from '../../arguments/plain.js';
import { sql } from '../../forms/query.js';
import type { Rule } from '../../rule.js';

export const tableColumnCountToEqualOtherTable: Rule = {
  name: 'dbt_expectations.expect_table_column_count_to_equal_other_table',
  arguments: ['compare_model'],
  shape(args, table) {
    const other = tableOf(args, 'compare_model');
    const parts = sql`
      select * from (
        select ${{ columnCountOf: table }} as number_columns, ${{ columnCountOf: other }} as compare_number_columns
      ) as counts
      where number_columns <> compare_number_columns`;
    return { kind: 'query', parts, complaint: `The number of columns differs from that of ${other}.` };
  },
};
