import { TestError } from '../../../data/errors.js';
import { expr, stringLiteral } from '../../../expression/build.js';
import { columnOf } from '../../arguments/columns.js';
import { expressionOf } from '../../arguments/expressions.js';
import { DATE_PARTS, intervalOf } from '../../arguments/period.js';
import { choiceOf, flagOf, isGiven, textOf, wholeNumberOf } from '../../arguments/plain.js';
import {
  constant,
  expectationSource,
  groupByKeys,
  partitionByKeys,
  selectFrom,
  shownKeys,
  sql,
} from '../../forms/query.js';
import type { Arguments, Rule } from '../../rule.js';

function periodsOf(args: Arguments, name: string, fallback: number): number {
  const count = wholeNumberOf(args, name, fallback);
  if (count < 1) throw new TestError(`${name} must be at least 1, not ${count}`);
  return count;
}

export const columnValuesToBeWithinNMovingStdevs: Rule = {
  name: 'dbt_expectations.expect_column_values_to_be_within_n_moving_stdevs',
  arguments: [
    ...['column_name', 'date_column_name', 'group_by', 'period', 'lookback_periods', 'trend_periods', 'test_periods'],
    ...['sigma_threshold', 'sigma_threshold_upper', 'sigma_threshold_lower', 'take_diffs', 'take_logs'],
  ],
  shape(args, table) {
    const subject = columnOf(args);
    const source = expectationSource(args, table);
    const part = choiceOf(args, 'period', DATE_PARTS, 'day');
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
