import { expr } from '../../expression/build.js';
import { groupsOf, namedSubject } from '../arguments/columns.js';
import { expressionOf } from '../arguments/expressions.js';
import { periodOf } from '../arguments/period.js';
import { isGiven, textOf } from '../arguments/plain.js';
import { asNumber, partitionByKeys, selectFrom, shownKeys, sql } from '../forms/query.js';
import type { Rule } from '../rule.js';

export const sequentialValues: Rule = {
  name: 'dbt_utils.sequential_values',
  arguments: ['column_name', 'interval', 'datepart', 'group_by_columns'],
  shape(args, table) {
    const { name, expr: value } = namedSubject(textOf(args, 'column_name'));
    const groups = groupsOf(args, 'group_by_columns');
    const dated = isGiven(args, 'datepart');
    const place = dated ? expr`cast(${value} as timestamp)` : asNumber(value);
    const { interval, description } = dated
      ? periodOf(args, 1)
      : { interval: expressionOf(args, 'interval', '1'), description: textOf(args, 'interval', '1') };
    const inOrder = `over (${partitionByKeys(groups)}order by place nulls last)`;
    const parts = sql`
      with tested as (
        ${selectFrom({ table, tested: true, groups }, { shown: value, place, next_place: expr`${place} + ${interval}` })}
      ), paired as (
        select tested.*, lag(shown) ${inOrder} as previous, lag(next_place) ${inOrder} as expected from tested
      )
      select ${shownKeys(groups)}shown as ${{ identifier: name }}, previous as ${{ identifier: `previous_${name}` }}
      from paired where place <> expected`;
    return {
      kind: 'query',
      parts,
      subject: value,
      complaint: `${name} is not ${description} after the value before it.`,
    };
  },
};
