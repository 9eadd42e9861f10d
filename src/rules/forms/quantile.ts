import { and, expr } from '../../expression/build.js';
import type { Expr } from '../../expression/tree.js';
import { columnOf } from '../arguments/columns.js';
import { textOf } from '../arguments/plain.js';
import { betweenOf } from '../arguments/range.js';
import type { Arguments } from '../rule.js';
import type { QueryShape } from '../shape.js';
import {
  asNumber,
  constant,
  expectationSource,
  groupByKeys,
  joined,
  leadingKeys,
  partitionByKeys,
  selectFrom,
  shownKeys,
  sql,
} from './query.js';

/** Tests an exact, interpolated quantile. It is spelt with ranks, since not every warehouse has it as an aggregate. */
export function quantileBetween(args: Arguments, table: string, fraction: Expr, name: string): QueryShape {
  const value = columnOf(args);
  const { groups, filter } = expectationSource(args, table);
  const source = { table, tested: true, groups, filter: and(filter, expr`${value} is not null`) };
  const { ends, description } = betweenOf(args);
  const within = ends.map(({ operator, bound }) => sql`${name} ${operator} ${constant(bound, table)}`);
  const parts = sql`
    with tested as (
      ${selectFrom(source, { measured: asNumber(value) })}
    ), ranked as (
      select tested.*, abs(
        row_number() over (${partitionByKeys(groups)}order by measured) - 1
        - ${constant(fraction, table)} * (count(*) over (${partitionByKeys(groups)}) - 1)
      ) as distance
      from tested
    ), figures as (
      select ${leadingKeys(groups)}sum(measured * (1 - distance)) as ${name}
      from ranked where distance < 1${groupByKeys(groups)}
    )
    select ${shownKeys(groups)}${name} from figures where not (${joined(within, ' and ')})`;
  const complaint = `The ${name} of ${textOf(args, 'column_name')} is not ${description}.`;
  return { kind: 'query', parts, subject: value, valueColumn: name, complaint };
}
