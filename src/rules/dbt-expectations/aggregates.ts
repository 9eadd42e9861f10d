import { TestError } from '../../data/errors.js';
import { parseDataType } from '../../data/type-names.js';
import { expr, numberLiteral, stringLiteral } from '../../expression/build.js';
import type { Expr } from '../../expression/tree.js';
import {
  BETWEEN_ARGUMENTS,
  columnOf,
  datePartOf,
  expressionOf,
  flagOf,
  intervalOf,
  isGiven,
  namedSubject,
  textOf,
  valueSetOf,
  wholeNumberOf,
} from '../arguments.js';
import {
  asNumber,
  constant,
  expectationSource,
  groupByKeys,
  joined,
  partitionByKeys,
  selectFrom,
  shownKeys,
  sql,
} from '../query-builder.js';
import type { Arguments, Rule } from '../rule.js';
import { MEDIAN, quantileBetween } from './quantile.js';
import {
  BETWEEN,
  COMPARISON_ARGUMENTS,
  columnMeasure,
  comparedWith,
  DISTINCT_COUNT,
  equalFigures,
  measureExpectation,
  membership,
  valueExpectation,
} from './templates.js';

/** A dbt_expectations test that each value of `value_set` occurs; with `exactly`, also that no other does. */
function listedValuesExpectation(name: string, { exactly }: { exactly: boolean }): Rule {
  return {
    name: `dbt_expectations.${name}`,
    arguments: ['column_name', 'value_set', 'quote_values', 'row_condition'],
    shape(args, table) {
      const value = columnOf(args);
      const { values, texts, description } = valueSetOf(args, 'value_set', 'quote_values');
      // Values are matched by their index in the list, so that the column's type decides what is equal.
      const branches = values.map((listed, index) => ({
        when: expr`${value} = ${listed}`,
        result: numberLiteral(`${index}`),
      }));
      const place: Expr = { kind: 'case', branches, otherwise: expr`null` };
      const listed = [...new Set(texts)].map(
        (text) =>
          sql`select ${`${texts.indexOf(text)}`} as place, ${constant(stringLiteral(text), table)} as value_field`,
      );
      const parts = sql`
        with tested as (
          ${selectFrom(expectationSource(args, table), { place, value_field: expr`cast(${value} as text)` })}
        ), listed as (
          ${joined(listed, ' union all ')}
        )
        select value_field from listed where place not in (select place from tested where place is not null)
        ${exactly ? 'union all select distinct value_field from tested where place is null' : ''}`;
      const complaint = `The values of ${textOf(args, 'column_name')} ${exactly ? 'are not exactly' : 'do not include all of'} ${description}.`;
      return { kind: 'query', parts, subject: value, valueColumn: 'value_field', complaint };
    },
  };
}

const columnDistinctCountToEqualOtherTable: Rule = {
  name: 'dbt_expectations.expect_column_distinct_count_to_equal_other_table',
  arguments: ['column_name', 'compare_column_name', ...COMPARISON_ARGUMENTS],
  shape(args, table) {
    const ours = columnOf(args);
    const theirs = isGiven(args, 'compare_column_name') ? columnOf(args, 'compare_column_name') : ours;
    const counts = [expr`count(distinct ${ours})`, expr`count(distinct ${theirs})`] as const;
    return { ...equalFigures(args, table, ...counts, 'number of distinct values'), subject: ours };
  },
};

const columnMedianToBeBetween: Rule = {
  name: 'dbt_expectations.expect_column_median_to_be_between',
  arguments: ['column_name', ...BETWEEN_ARGUMENTS, 'group_by', 'row_condition'],
  shape: (args, table) => quantileBetween(args, table, MEDIAN, 'median'),
};

const columnMostCommonValueToBeInSet: Rule = {
  name: 'dbt_expectations.expect_column_most_common_value_to_be_in_set',
  arguments: ['column_name', 'value_set', 'top_n', 'quote_values', 'data_type', 'ties_okay', 'row_condition'],
  shape(args, table) {
    const subject = columnOf(args);
    const isCast = isGiven(args, 'data_type') && !flagOf(args, 'quote_values', true);
    const type = isCast ? parseDataType(textOf(args, 'data_type')) : undefined;
    const typed = (arg: Expr): Expr => (type ? { kind: 'cast', arg, to: type } : arg);
    const { values: listed, description } = valueSetOf(args, 'value_set', 'quote_values');
    const [value, values] = [typed(subject), listed.map(typed)];
    const place = wholeNumberOf(args, 'top_n');
    if (place < 1) throw new TestError(`top_n must be 1 or more, not ${place}`);
    const unlessTied = flagOf(args, 'ties_okay', false) ? ' and not exists (select 1 from placed where listed)' : '';
    const parts = sql`
      with tested as (
        ${selectFrom(expectationSource(args, table), { value_field: value, listed: expr`${value} in (${values})` })}
      ), counted as (
        select value_field, listed, count(*) as n_records from tested group by 1, 2
      ), ranked as (
        select counted.*, rank() over (order by n_records desc) as place, count(*) over (partition by n_records) as tied
        from counted
      ), placed as (
        select * from ranked where ${`${place}`} between place and place + tied - 1
      )
      select value_field, n_records from placed where not listed${unlessTied}`;
    const complaint = `The value of ${textOf(args, 'column_name')} in place ${place} by frequency is not one of ${description}.`;
    return { kind: 'query', parts, subject, valueColumn: 'value_field', complaint };
  },
};

const columnQuantileValuesToBeBetween: Rule = {
  name: 'dbt_expectations.expect_column_quantile_values_to_be_between',
  arguments: ['column_name', 'quantile', ...BETWEEN_ARGUMENTS, 'group_by', 'row_condition'],
  shape(args, table) {
    const text = textOf(args, 'quantile');
    if (!(Number.parseFloat(text) >= 0 && Number(text) <= 1))
      throw new TestError(`quantile must be a number from 0 to 1, not '${text}'`);
    return quantileBetween(args, table, expressionOf(args, 'quantile'), 'quantile');
  },
};

function periodsOf(args: Arguments, name: string, fallback: number): number {
  const count = wholeNumberOf(args, name, fallback);
  if (count < 1) throw new TestError(`${name} must be at least 1, not ${count}`);
  return count;
}

const columnValuesToBeWithinNMovingStdevs: Rule = {
  name: 'dbt_expectations.expect_column_values_to_be_within_n_moving_stdevs',
  arguments: [
    ...['column_name', 'date_column_name', 'group_by', 'period', 'lookback_periods', 'trend_periods', 'test_periods'],
    ...['sigma_threshold', 'sigma_threshold_upper', 'sigma_threshold_lower', 'take_diffs', 'take_logs'],
  ],
  shape(args, table) {
    const subject = columnOf(args);
    const source = expectationSource(args, table);
    const part = datePartOf(args, 'period', 'day');
    const period = expr`date_trunc(${stringLiteral(part)}, cast(${columnOf(args, 'date_column_name')} as timestamp))`;
    const current = expr`date_trunc(${stringLiteral(part)}, localtimestamp)`;
    const oldest = expr`${current} - ${intervalOf(periodsOf(args, 'test_periods', 14), part)}`;
    const sigmas = expressionOf(args, 'sigma_threshold', '3');
    const upper = isGiven(args, 'sigma_threshold_upper') ? expressionOf(args, 'sigma_threshold_upper') : sigmas;
    const lower = isGiven(args, 'sigma_threshold_lower')
      ? expressionOf(args, 'sigma_threshold_lower')
      : expr`-${sigmas}`;

    const inOrder = `${partitionByKeys(source.groups)}order by metric_period`;
    const trend = `over (${inOrder} rows between ${periodsOf(args, 'trend_periods', 7)} preceding and 1 preceding)`;
    const scaled = (sum: string): string =>
      `coalesce(${flagOf(args, 'take_logs', true) ? `ln(nullif(${sum}, 0))` : sum}, 0)`;
    const prior = `lag(metric, ${periodsOf(args, 'lookback_periods', 1)}) over (${inOrder})`;
    const tested = scaled('metric') + (flagOf(args, 'take_diffs', true) ? ` - ${scaled(prior)}` : '');
    const grouping = groupByKeys([...source.groups, { name: 'metric_period', expr: period }]);
    const parts = sql`
      with sums as (
        ${selectFrom(source, { metric_period: period, metric: expr`sum(${subject})` })}${grouping}
      ), tested as (
        select sums.*, ${tested} as test_value from sums
      ), scored as (
        select tested.*,
          (test_value - avg(test_value) ${trend}) / nullif(stddev_samp(test_value) ${trend}, 0) as metric_test_sigma
        from tested
      )
      select metric_period, ${shownKeys(source.groups)}metric as agg_metric_value, metric_test_sigma from scored
      where metric_period >= ${constant(oldest, table)} and metric_period < ${constant(current, table)}
        and metric_test_sigma not between ${constant(lower, table)} and ${constant(upper, table)}`;
    const complaint = `The ${part}'s sum of ${textOf(args, 'column_name')} is too many standard deviations from its trend.`;
    return { kind: 'query', parts, subject, valueColumn: 'agg_metric_value', complaint };
  },
};

const columnValuesToBeWithinNStdevs: Rule = {
  name: 'dbt_expectations.expect_column_values_to_be_within_n_stdevs',
  arguments: ['column_name', 'group_by', 'sigma_threshold'],
  shape(args, table) {
    const { name, expr: value } = namedSubject(textOf(args, 'column_name'));
    const source = expectationSource(args, table);
    const metric = source.groups.length > 0 ? expr`sum(${value})` : asNumber(value);
    const parts = sql`
      with tested as (
        ${selectFrom(source, { metric })}${groupByKeys(source.groups)}
      ), scored as (
        select tested.*, (metric - avg(metric) over ()) / nullif(stddev_samp(metric) over (), 0) as sigma from tested
      )
      select ${shownKeys(source.groups)}metric as ${{ identifier: name }}, sigma as ${{ identifier: `${name}_sigma` }}
      from scored where abs(sigma) > ${constant(expressionOf(args, 'sigma_threshold', '3'), table)}`;
    const complaint = `${name} is more than ${textOf(args, 'sigma_threshold', '3')} standard deviations from the mean.`;
    return { kind: 'query', parts, subject: value, complaint };
  },
};

export const AGGREGATE_RULES: readonly Rule[] = [
  measureExpectation(
    'expect_column_distinct_count_to_be_greater_than',
    DISTINCT_COUNT,
    comparedWith('>', 'value', 'quote_values'),
  ),
  measureExpectation(
    'expect_column_distinct_count_to_be_less_than',
    DISTINCT_COUNT,
    comparedWith('<', 'value', 'quote_values'),
  ),
  columnDistinctCountToEqualOtherTable,
  measureExpectation(
    'expect_column_distinct_count_to_equal',
    DISTINCT_COUNT,
    comparedWith('=', 'value', 'quote_values'),
  ),
  valueExpectation('expect_column_distinct_values_to_be_in_set', ['value_set', 'quote_values'], (value, args) => ({
    ...membership(value, args),
    distinct: { value: 'value_field', count: 'n_records' },
    scaffolding: undefined,
  })),
  listedValuesExpectation('expect_column_distinct_values_to_contain_set', { exactly: false }),
  listedValuesExpectation('expect_column_distinct_values_to_equal_set', { exactly: true }),
  measureExpectation(
    'expect_column_max_to_be_between',
    columnMeasure('maximum', (value) => expr`max(${value})`),
    BETWEEN,
  ),
  measureExpectation(
    'expect_column_mean_to_be_between',
    columnMeasure('mean', (value) => expr`avg(${value})`),
    BETWEEN,
  ),
  columnMedianToBeBetween,
  measureExpectation(
    'expect_column_min_to_be_between',
    columnMeasure('minimum', (value) => expr`min(${value})`),
    BETWEEN,
  ),
  columnMostCommonValueToBeInSet,
  measureExpectation(
    'expect_column_proportion_of_unique_values_to_be_between',
    columnMeasure(
      'unique_proportion',
      (value) => expr`coalesce(count(distinct ${value}) * 1.0 / nullif(count(${value}), 0), 1)`,
    ),
    BETWEEN,
  ),
  columnQuantileValuesToBeBetween,
  measureExpectation(
    'expect_column_stdev_to_be_between',
    columnMeasure('stdev', (value) => expr`stddev_samp(${value})`),
    BETWEEN,
  ),
  measureExpectation(
    'expect_column_sum_to_be_between',
    columnMeasure('total', (value) => expr`sum(${value})`),
    BETWEEN,
  ),
  measureExpectation('expect_column_unique_value_count_to_be_between', DISTINCT_COUNT, BETWEEN),
  columnValuesToBeWithinNMovingStdevs,
  columnValuesToBeWithinNStdevs,
];
