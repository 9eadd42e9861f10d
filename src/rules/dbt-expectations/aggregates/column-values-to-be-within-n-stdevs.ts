import { expr } from '../../../expression/build.js';
import { namedSubject } from '../../arguments/columns.js';
import { expressionOf } from '../../arguments/expressions.js';
import { textOf } from '../../arguments/plain.js';
import { asNumber, constant, expectationSource, groupByKeys, selectFrom, shownKeys, sql } from '../../forms/query.js';
import type { Rule } from '../../rule.js';

export const columnValuesToBeWithinNStdevs: Rule = {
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
