import { expr, numberLiteral, stringLiteral } from '../../expression/build.js';
import type { Expr } from '../../expression/tree.js';
import { columnOf } from '../arguments/columns.js';
import { textOf } from '../arguments/plain.js';
import { valueSetOf } from '../arguments/value-set.js';
import type { Rule } from '../rule.js';
import { constant, expectationSource, joined, selectFrom, sql } from './query.js';

/** A dbt_expectations test that each value of `value_set` occurs; with `exactly`, also that no other does. */
export function listedValuesExpectation(name: string, { exactly }: { exactly: boolean }): Rule {
  return {
    name: `dbt_expectations.${name}`,
    arguments: ['column_name', 'value_set', 'quote_values', 'row_condition'],
    shape(args, table) {
      const value = columnOf(args);
      const { values, texts, description } = valueSetOf(args, 'value_set', 'quote_values');
      // Each value is known by its place in the list, so that the column's type decides what is equal.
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
