import { expr, numberLiteral } from '../../../expression/build.js';
import type { Expr } from '../../../expression/tree.js';
import { call } from '../../arguments/expressions.js';
import { valueSetOf } from '../../arguments/value-set.js';
import { valueExpectation } from '../../forms/row-expectation.js';

export const columnValuesToNotBeInSet = valueExpectation(
  'expect_column_values_to_not_be_in_set',
  ['value_set', 'quote_values'],
  (value, args) => {
    const { values, texts } = valueSetOf(args, 'value_set', 'quote_values', { forbidden: true });
    const demand = { check: expr`${value} not in (${values})`, complaint: 'is a forbidden value' };
    const valueField = { name: 'value_field', expr: value };
    if (new Set(texts).size === texts.length) return { ...demand, scaffolding: [valueField] };
    // dbt_expectations joins with the list, so a record counts once for each time that its value is listed.
    const branches = values.map((listed, index) => ({
      when: call('=', value, listed),
      result: numberLiteral(`${texts.filter((text) => text === texts[index]).length}`),
    }));
    const timesListed: Expr = { kind: 'case', branches, otherwise: expr`1` };
    return {
      ...demand,
      scaffolding: [valueField, { name: 'times_listed', expr: timesListed }],
      failCalc: 'coalesce(sum(times_listed), 0)',
    };
  },
);
