import { column } from '../../expression/build.js';
import { childrenOf } from '../../expression/children.js';
import type { Expr } from '../../expression/tree.js';
import { groupsOf } from '../arguments/columns.js';
import { conditionOf, expressionOf } from '../arguments/expressions.js';
import type { Arguments } from '../rule.js';
import type { AggregateShape, RowShape } from '../shape.js';
import { FALSE_EXPRESSION } from './row-expectation.js';

export const FREE_ARGUMENTS = ['expression', 'group_by_columns', 'row_condition'];

/** A demand on the user's own `expression`: of each group if that aggregates, and otherwise of each record. */
export function freeExpectation(
  args: Arguments,
  holds: (value: Expr) => Expr,
  complaint: string,
): RowShape | AggregateShape {
  const value = expressionOf(args, 'expression');
  const groupBy = groupsOf(args, 'group_by_columns');
  const common = { filter: conditionOf(args), complaint };
  if (groupBy.length === 0 && !aggregates(value))
    return { kind: 'row', ...common, check: holds(value), scaffolding: [FALSE_EXPRESSION] };
  const measures = [{ name: 'expression', expr: value }];
  return { kind: 'aggregate', ...common, groupBy, measures, check: holds(column('expression')) };
}

function aggregates(node: Expr): boolean {
  return node.kind === 'aggregate' || childrenOf(node).some(aggregates);
}
