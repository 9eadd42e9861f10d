import { expr } from '../../../expression/build.js';
import { columnOf } from '../../arguments/columns.js';
import { recentData } from '../../forms/recent-data.js';
import type { Rule } from '../../rule.js';

export const rowValuesToHaveRecentData: Rule = {
  name: 'dbt_expectations.expect_row_values_to_have_recent_data',
  arguments: ['column_name', 'datepart', 'interval', 'row_condition'],
  shape(args) {
    const value = columnOf(args);
    const { filter, latest, cutoff, complaint } = recentData(args, value);
    return {
      kind: 'aggregate',
      filter,
      groupBy: [],
      measures: [{ name: 'max_timestamp', expr: latest }],
      check: expr`max_timestamp is not null and max_timestamp >= ${cutoff}`,
      subject: value,
      complaint,
    };
  },
};
