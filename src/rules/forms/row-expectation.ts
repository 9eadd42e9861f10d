import { expr } from '../../expression/build.js';
import type { Expr } from '../../expression/tree.js';
import { columnOf } from '../arguments/columns.js';
import { conditionOf } from '../arguments/expressions.js';
import { valueSetOf } from '../arguments/value-set.js';
import type { Arguments, Rule } from '../rule.js';
import type { NamedExpr, RowShape } from '../shape.js';

type RowDemand = Omit<RowShape, 'kind'>;

/** All that dbt_expectations returns for most failures. */
export const FALSE_EXPRESSION: NamedExpr = {
  name: 'expression',
  expr: { kind: 'literal', type: 'boolean', text: 'false' },
};

/** A dbt_expectations test of each record that meets `row_condition`. */
export function recordExpectation(name: string, own: readonly string[], demand: (args: Arguments) => RowDemand): Rule {
  return {
    name: `dbt_expectations.${name}`,
    arguments: [...own, 'row_condition'],
    shape: (args) => ({ kind: 'row', filter: conditionOf(args), scaffolding: [FALSE_EXPRESSION], ...demand(args) }),
  };
}

/** A dbt_expectations test of each value of `column_name`. */
export function valueExpectation(
  name: string,
  own: readonly string[],
  demand: (value: Expr, args: Arguments) => RowDemand,
): Rule {
  return recordExpectation(name, ['column_name', ...own], (args) => {
    const value = columnOf(args);
    return { subject: value, ...demand(value, args) };
  });
}

/** The value is one of `value_set`, which NULL never is. */
export function membership(value: Expr, args: Arguments): RowDemand {
  const { values, texts, description } = valueSetOf(args, 'value_set', 'quote_values');
  return {
    check: expr`${value} is not null and ${value} in (${values})`,
    complaint: `is not one of ${description}`,
    accepted: texts,
  };
}
