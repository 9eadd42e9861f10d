import { TestError } from '../../../data/errors.js';
import { expr } from '../../../expression/build.js';
import { columnOf } from '../../arguments/columns.js';
import { flagOf, textOf, wholeNumberOf } from '../../arguments/plain.js';
import { valueSetOf } from '../../arguments/value-set.js';
import { expectationSource, selectFrom, sql } from '../../forms/query.js';
import type { Rule } from '../../rule.js';

export const columnMostCommonValueToBeInSet: Rule = {
  name: 'dbt_expectations.expect_column_most_common_value_to_be_in_set',
  arguments: ['column_name', 'value_set', 'top_n', 'quote_values', 'data_type', 'ties_okay', 'row_condition'],
  shape(args, table) {
    const value = columnOf(args);
    const { values, description } = valueSetOf(args, 'value_set', 'quote_values');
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
    return { kind: 'query', parts, subject: value, valueColumn: 'value_field', complaint };
  },
};
