import { TestError } from '../../data/errors.js';
import { and, expr, stringLiteral } from '../../expression/build.js';
import type { Expr } from '../../expression/tree.js';
import {
  choiceOf,
  columnListOf,
  columnOf,
  conditionOf,
  expressionOf,
  isGiven,
  namedSubject,
  optionalWholeNumberOf,
  periodOf,
  requireBound,
  tableOf,
  textOf,
  wholeNumberOf,
} from '../arguments.js';
import { constant, expectationSource, groupByKeys, type Query, selectFrom, shownKeys, sql } from '../query-builder.js';
import type { Arguments, Rule } from '../rule.js';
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
  const moment = expr`cast(${value} as timestamptz)`;
  const { interval, description } = periodOf(args);
  return {
    filter: and(conditionOf(args), expr`${moment} <= current_timestamp`),
    latest: expr`max(${moment})`,
    cutoff: expr`current_timestamp - ${interval}`,
    complaint: `is not within the last ${description}`,
  };
}

const groupedRowValuesToHaveRecentData: Rule = {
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

/** Gives consecutive periods consecutive numbers. 1970 began three days after a Monday. */
const NUMBERING = {
  hour: (moment: Expr): Expr => expr`floor(extract(epoch from ${moment}) / 3600.0)`,
  day: (moment: Expr): Expr => expr`cast(${moment} as date) - date '1970-01-01'`,
  week: (moment: Expr): Expr => expr`floor((cast(${moment} as date) - date '1970-01-01' + 3) / 7.0)`,
  month: (moment: Expr): Expr => expr`extract(year from ${moment}) * 12 + extract(month from ${moment})`,
  quarter: (moment: Expr): Expr => expr`extract(year from ${moment}) * 4 + extract(quarter from ${moment})`,
  year: (moment: Expr): Expr => expr`extract(year from ${moment})`,
};

/** A result row is a gap, so no calendar has to be generated. The figure is dbt's: the periods in all the gaps. */
const rowValuesToHaveDataForEveryNDatepart: Rule = {
  name: 'dbt_expectations.expect_row_values_to_have_data_for_every_n_datepart',
  arguments: ['date_col', 'date_part', 'interval', 'test_start_date', 'test_end_date', 'row_condition'],
  shape(args, table) {
    const part = choiceOf(args, 'date_part', Object.keys(NUMBERING) as (keyof typeof NUMBERING)[], 'day');
    const step = wholeNumberOf(args, 'interval', 1);
    if (step < 1) throw new TestError(`interval must be at least 1, not ${step}`);
    const subject = columnOf(args, 'date_col');
    const moment = expr`cast(${subject} as timestamp)`;
    const bound = (name: string, otherwise: string): Query =>
      isGiven(args, name)
        ? constant(NUMBERING[part](expr`cast(${stringLiteral(textOf(args, name))} as timestamp)`), table)
        : [otherwise];
    const parts = sql`
      with tested as (
        ${selectFrom(expectationSource(args, table), { moment, place: NUMBERING[part](moment) })}
      ), extent as (
        select min(place) as lowest, max(place) as highest from tested
      ), bounds as (
        select ${bound('test_start_date', 'lowest')} as low, ${bound('test_end_date', 'highest')} as high from extent
      ), placed as (
        select floor((place - low) / ${`${step}.0`}) as slot, moment from tested cross join bounds
      ), ending as (
        select coalesce(ceil((high - low) / ${`${step}.0`}), 1) as last_slot from bounds
      ), slots as (
        select slot, min(moment) as earliest, max(moment) as latest
        from placed cross join ending where slot >= 0 and slot < last_slot group by slot
        union all select -1, null, null from ending
        union all select last_slot, null, null from ending where last_slot > 0
      ), gaps as (
        select cast(slot - lag(slot) over (order by slot) - 1 as bigint) as missing_periods,
          lag(latest) over (order by slot) as gap_after, earliest as gap_before
        from slots
      )
      select gap_after, gap_before, missing_periods from gaps where missing_periods > 0`;
    return {
      kind: 'query',
      parts,
      subject,
      valueColumn: 'gap_after',
      failCalc: 'coalesce(sum(missing_periods), 0)',
      complaint: `${textOf(args, 'date_col')} lacks a value for ${step === 1 ? `each ${part}` : `every ${step} ${part}s`}.`,
    };
  },
};

const rowValuesToHaveRecentData: Rule = {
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
