import { TestError } from '../../data/errors.js';
import type { Expr } from '../../expression/tree.js';
import { groupsOf } from '../arguments/columns.js';
import { conditionOf, expressionOf } from '../arguments/expressions.js';
import { isGiven, tableOf, textOf } from '../arguments/plain.js';
import type { Arguments } from '../rule.js';
import type { QueryShape } from '../shape.js';
import {
  constant,
  expectationSource,
  groupByKeys,
  keyNames,
  type Source,
  selectFrom,
  shownKeys,
  sql,
} from './query.js';

export const COMPARISON_ARGUMENTS = ['compare_model', 'row_condition', 'compare_row_condition'];
export const GROUP_ARGUMENTS = ['group_by', 'compare_group_by'];

/** Compares an aggregate of the tested table with one of `compare_model`, group by group. */
export function equalFigures(args: Arguments, table: string, ours: Expr, theirs: Expr, noun: string): QueryShape {
  const source = expectationSource(args, table);
  const other = comparedSource(args, source);
  const keys = keyNames(source.groups);
  const sameGroup = keys.map((key) => `a.${key} = b.${key}`).join(' and ');
  const eitherKey = keys.map((key) => `coalesce(a.${key}, b.${key}) as ${key}, `).join('');
  const byShare = Number(textOf(args, 'tolerance_percent', '0')) !== 0;
  const tolerance = expressionOf(args, byShare ? 'tolerance_percent' : 'tolerance', '0');
  const parts = sql`
    with a as (
      ${selectFrom(source, { figure: ours })}${groupByKeys(source.groups)}
    ), b as (
      ${selectFrom(other, { figure: theirs })}${groupByKeys(other.groups)}
    ), compared as (
      select ${eitherKey}a.figure as expression, b.figure as compare_expression,
        abs(coalesce(a.figure, 0) - coalesce(b.figure, 0)) as expression_difference
      from a ${keys.length > 0 ? `full outer join b on ${sameGroup}` : 'cross join b'}
    ), shares as (
      select compared.*, expression_difference / nullif(expression * 1.0, 0) as expression_difference_percent
      from compared
    )
    select ${shownKeys(source.groups)}expression, compare_expression, expression_difference, expression_difference_percent
    from shares
    where expression_difference${byShare ? '_percent' : ''} > ${constant(tolerance, table)}`;
  return {
    kind: 'query',
    parts,
    valueColumn: 'expression',
    complaint: `The ${noun} does not agree with that of ${other.table}.`,
  };
}

/** Whatever is not said of the other table is as for the tested one. */
function comparedSource(args: Arguments, source: Source): Source {
  const groups = isGiven(args, 'compare_group_by') ? groupsOf(args, 'compare_group_by') : source.groups;
  if (groups.length !== source.groups.length) {
    throw new TestError('group_by and compare_group_by must list the same number of columns');
  }
  return {
    table: tableOf(args, 'compare_model', source.table),
    tested: !isGiven(args, 'compare_model'),
    filter: conditionOf(args, 'compare_row_condition') ?? source.filter,
    groups,
  };
}
