import { columnOf } from '../arguments/columns.js';
import { expressionOf } from '../arguments/expressions.js';
import { flagOf, isGiven, textOf } from '../arguments/plain.js';
import type { Rule } from '../rule.js';
import { constant, expectationSource, partitionByKeys, selectFrom, shownKeys, sql } from './query.js';

/** A dbt_expectations test that each value is above, or below, the one before it. */
export function monotonicExpectation(name: string, direction: 'increasing' | 'decreasing'): Rule {
  const rising = direction === 'increasing';
  return {
    name: `dbt_expectations.${name}`,
    arguments: ['column_name', 'sort_column', 'strictly', 'step', 'group_by', 'row_condition'],
    shape(args, table) {
      const value = columnOf(args);
      const source = expectationSource(args, table);
      const order = isGiven(args, 'sort_column') ? columnOf(args, 'sort_column') : value;
      const [high, low] = rising ? ['value_field', 'value_field_lag'] : ['value_field_lag', 'value_field'];
      const strictly = flagOf(args, 'strictly', true);
      const stepped = isGiven(args, 'step');
      const step = stepped ? sql` and ${high} - ${low} = ${constant(expressionOf(args, 'step'), table)}` : [];
      // Records that tie on the sort column are put in the tested direction, so that the answer never varies.
      const parts = sql`
        with tested as (
          ${selectFrom(source, { sort_column: order, value_field: value })}
        ), paired as (
          select tested.*, lag(value_field) over (
            ${partitionByKeys(source.groups)}order by sort_column nulls last, value_field ${rising ? 'asc' : 'desc'} nulls last
          ) as value_field_lag
          from tested
        )
        select sort_column, ${shownKeys(source.groups)}value_field, value_field_lag from paired
        where not (${high} ${strictly ? '>' : '>='} ${low}${step})`;
      const manner = `${strictly ? 'strictly ' : ''}${direction}${stepped ? ` by ${textOf(args, 'step')}` : ''}`;
      return {
        kind: 'query',
        parts,
        subject: value,
        valueColumn: 'value_field',
        sorts: [order, value],
        complaint: `${textOf(args, 'column_name')} is not ${manner}.`,
      };
    },
  };
}
