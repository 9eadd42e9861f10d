import { and, expr, stringLiteral } from '../../expression/build.js';
import type { Expr } from '../../expression/tree.js';
import {
  columnOf,
  conditionOf,
  expressionOf,
  groupsOf,
  namedSubject,
  optionalWholeNumberOf,
  periodOf,
  requireBound,
  tableOf,
  textOf,
  wholeNumberOf,
} from '../arguments.js';
import { constant, groupByKeys, selectFrom, shownKeys, sql } from '../query-builder.js';
import { type Arguments, type Rule, TIME_ZONE } from '../rule.js';
import { rowValuesToHaveDataForEveryNDatepart } from './every-period.js';
import {
  BETWEEN,
  COMPARISON_ARGUMENTS,
  columnNamesExpectation,
  columnsExpectation,
  comparedWith,
  equalFigures,
  GROUP_ARGUMENTS,
  measureExpectation,
  ROW_COUNT,
} from './templates.js';

/**
 * The parts of a test for recent data: the latest time that is not in the future, and the cutoff that it must reach.
 */
function recentData(
  args: Arguments,
  value: Expr,
): { filter: Expr | undefined; latest: Expr; cutoff: Expr; complaint: string } {
  const zone = args[TIME_ZONE];
  // With a zone, dbt compares the column's clock time with the time that it is there.
  const now =
    zone === undefined ? expr`current_timestamp` : expr`current_timestamp at time zone ${stringLiteral(zone)}`;
  const moment = zone === undefined ? expr`cast(${value} as timestamptz)` : expr`cast(${value} as timestamp)`;
  const { interval, description } = periodOf(args);
  return {
    filter: and(conditionOf(args), expr`${moment} <= ${now}`),
    latest: expr`max(${moment})`,
    cutoff: expr`${now} - ${interval}`,
    complaint: `is not within the last ${description}`,
  };
}

const groupedRowValuesToHaveRecentData: Rule = {
  name: 'dbt_expectations.expect_grouped_row_values_to_have_recent_data',
  arguments: ['group_by', 'timestamp_column', 'datepart', 'interval', 'row_condition'],
  readsClock: true,
  shape(args, table) {
    const value = columnOf(args, 'timestamp_column');
    const groups = groupsOf(args, 'group_by');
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

const rowValuesToHaveRecentData: Rule = {
  name: 'dbt_expectations.expect_row_values_to_have_recent_data',
  arguments: ['column_name', 'datepart', 'interval', 'row_condition'],
  readsClock: true,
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

export const tableAggregationToEqualOtherTable: Rule = {
  name: 'dbt_expectations.expect_table_aggregation_to_equal_other_table',
  arguments: [
    'expression',
    'compare_expression',
    ...COMPARISON_ARGUMENTS,
    ...GROUP_ARGUMENTS,
    'tolerance',
    'tolerance_percent',
  ],
  shape(args, table) {
    const text = textOf(args, 'expression');
    return equalFigures(
      args,
      table,
      expressionOf(args, 'expression'),
      expressionOf(args, 'compare_expression', text),
      text,
    );
  },
};

const tableColumnCountToBeBetween = columnsExpectation(
  'expect_table_column_count_to_be_between',
  ['min_value', 'max_value'],
  (args) => {
    requireBound(args);
    return {
      kind: 'count',
      min: optionalWholeNumberOf(args, 'min_value'),
      max: optionalWholeNumberOf(args, 'max_value'),
    };
  },
);

const tableColumnCountToEqualOtherTable: Rule = {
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

const tableRowCountToEqualOtherTable: Rule = {
  name: 'dbt_expectations.expect_table_row_count_to_equal_other_table',
  arguments: [...COMPARISON_ARGUMENTS, ...GROUP_ARGUMENTS, 'factor'],
  shape(args, table) {
    const scaled = expr`count(*) * ${expressionOf(args, 'factor', '1')}`;
    return equalFigures(
      { ...args, compare_model: tableOf(args, 'compare_model') },
      table,
      expr`count(*)`,
      scaled,
      'number of records',
    );
  },
};

const tableRowCountToEqualOtherTableTimesFactor: Rule = {
  ...tableRowCountToEqualOtherTable,
  name: 'dbt_expectations.expect_table_row_count_to_equal_other_table_times_factor',
};

export const TABLE_RULES: readonly Rule[] = [
  columnsExpectation('expect_column_to_exist', ['column_name', 'column_index', 'transform'], (args) => ({
    kind: 'position',
    name: namedSubject(textOf(args, 'column_name')).name,
    position: optionalWholeNumberOf(args, 'column_index') || undefined,
  })),
  groupedRowValuesToHaveRecentData,
  rowValuesToHaveDataForEveryNDatepart,
  rowValuesToHaveRecentData,
  tableAggregationToEqualOtherTable,
  tableColumnCountToBeBetween,
  tableColumnCountToEqualOtherTable,
  columnsExpectation('expect_table_column_count_to_equal', ['value'], (args) => {
    const count = wholeNumberOf(args, 'value');
    return { kind: 'count', min: count, max: count };
  }),
  columnNamesExpectation('expect_table_columns_to_contain_set', 'contains'),
  columnNamesExpectation('expect_table_columns_to_match_ordered_list', 'list'),
  columnNamesExpectation('expect_table_columns_to_match_set', 'set'),
  columnNamesExpectation('expect_table_columns_to_not_contain_set', 'excludes'),
  measureExpectation('expect_table_row_count_to_be_between', ROW_COUNT, BETWEEN),
  tableRowCountToEqualOtherTableTimesFactor,
  tableRowCountToEqualOtherTable,
  measureExpectation('expect_table_row_count_to_equal', ROW_COUNT, comparedWith('=', 'value')),
];
