import { columnListOf, columnOf } from '../../arguments/columns.js';
import { textOf } from '../../arguments/plain.js';
import { constant, groupByKeys, selectFrom, shownKeys, sql } from '../../forms/query.js';
import { recentData } from '../../forms/recent-data.js';
import type { Rule } from '../../rule.js';

export const groupedRowValuesToHaveRecentData: Rule = {
  name: 'dbt_expectations.expect_grouped_row_values_to_have_recent_data',
  arguments: ['group_by', 'timestamp_column', 'datepart', 'interval', 'row_condition'],
  shape(args, table) {
    const value = columnOf(args, 'timestamp_column');
    const groups = columnListOf(args, 'group_by');
    const { filter, latest, cutoff, complaint } = recentData(args, value);
    // The outer join gives a failing row when there is no group at all.
    const parts = sql`
      with latest as (
        ${selectFrom({ table, tested: true, filter, groups }, { latest_timestamp_column: latest })}${groupByKeys(groups)}
      )
      select ${shownKeys(groups)}latest_timestamp_column
      from (select 1 as one) as anchor left join latest on true
      where latest_timestamp_column is null or latest_timestamp_column < ${constant(cutoff, table)}`;
    return {
      kind: 'query',
      parts,
      subject: value,
      valueColumn: 'latest_timestamp_column',
      complaint: `The latest ${textOf(args, 'timestamp_column')} ${complaint}.`,
    };
  },
};
