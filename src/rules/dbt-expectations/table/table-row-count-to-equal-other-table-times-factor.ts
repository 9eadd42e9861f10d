import type { Rule } from '../../rule.js';
import { tableRowCountToEqualOtherTable } from './table-row-count-to-equal-other-table.js';

export const tableRowCountToEqualOtherTableTimesFactor: Rule = {
  ...tableRowCountToEqualOtherTable,
  name: 'dbt_expectations.expect_table_row_count_to_equal_other_table_times_factor',
};
