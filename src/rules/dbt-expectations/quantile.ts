import { and, expr } from '../../expression/build.js';
import type { Expr } from '../../expression/tree.js';
import { betweenOf, columnOf, textOf } from '../arguments.js';
import {
  asNumber,
  constant,
  expectationSource,
  groupByKeys,
  joined,
  keyNames,
  leadingKeys,
  partitionByKeys,
  type Query,
  selectFrom,
  shownKeys,
  sql,
} from '../query-builder.js';
import type { Arguments } from '../rule.js';
import type { NamedExpr, QueryShape } from '../shape.js';

export const MEDIAN = expr`0.5`;

/**
 * Tests an exact, interpolated quantile. It is computed with ranks, since not every warehouse has it as an aggregate.
 * DuckDB's `quantile_cont` would round differently, so the quicker query only finds the two nearest values another way.
 */
export function quantileBetween(args: Arguments, table: string, fraction: Expr, name: string): QueryShape {
  const value = columnOf(args);
  const { groups, filter } = expectationSource(args, table);
  const source = { table, tested: true, groups, filter: and(filter, expr`${value} is not null`) };
  const tested = selectFrom(source, { measured: asNumber(value) });
  const share = constant(fraction, table);
  const { ends, description } = betweenOf(args);
  const within = ends.map(({ operator, bound }) => sql`${name} ${operator} ${constant(bound, table)}`);
  const interpolation = sql`
    figures as (
      select ${leadingKeys(groups)}sum(measured * (1 - distance)) as ${name}
      from ranked where distance < 1${groupByKeys(groups)}
    )
    select ${shownKeys(groups)}${name} from figures where not (${joined(within, ' and ')})`;
  const parts = sql`
    with tested as (
      ${tested}
    ), ranked as (
      select tested.*, abs(
        row_number() over (${partitionByKeys(groups)}order by measured) - 1
        - ${share} * (count(*) over (${partitionByKeys(groups)}) - 1)
      ) as distance
      from tested
    ), ${interpolation}`;
  const inMemory = sql`
    with tested as not materialized (
      ${tested}
    ), ${fraction === MEDIAN ? middleValues(groups) : nearestValues(groups, share)}, ranked as (
      select ${leadingKeys(groups)}measured, abs(place - ${share} * (n - 1)) as distance from nearest
    ), ${interpolation}`;
  const complaint = `The ${name} of ${textOf(args, 'column_name')} is not ${description}.`;
  return { kind: 'query', parts, inMemory, subject: value, valueColumn: name, complaint };
}

// These two give `nearest`: each group's size `n`, and the values on both sides of the quantile with their places from 0.

/** `quantile_disc` gives the value at `ceil(n * fraction) - 1`, so a fraction just over a half gives the upper middle. */
function middleValues(groups: readonly NamedExpr[]): Query {
  return sql`
    middles as (
      select ${leadingKeys(groups)}count(*) as n, quantile_disc(measured, [0.5, 0.500000000001]) as pair
      from tested${groupByKeys(groups)}
    ), nearest as (
      select middles.*, (n - 1) // 2 + step as place, pair[step + 1] as measured from middles, range(2) as steps(step)
    )`;
}

/** `quantile_disc` gives one of the two, and a second pass finds the values before and after that one. */
function nearestValues(groups: readonly NamedExpr[], share: Query): Query {
  const keys = keyNames(groups);
  const sameGroup = keys.map((key) => `tested.${key} is not distinct from anchors.${key}`).join(' and ') || 'true';
  return sql`
    anchors as (
      select ${leadingKeys(groups)}quantile_disc(measured, ${share}) as anchor from tested${groupByKeys(groups)}
    ), sides as (
      select ${keys.map((key) => `tested.${key}, `).join('')}count(*) as n, min(anchor) as anchor,
        count_if(measured < anchor) as n_below, max(case when measured < anchor then measured end) as below,
        count_if(measured > anchor) as n_above, min(case when measured > anchor then measured end) as above
      from tested join anchors on ${sameGroup}${groupByKeys(groups)}
    ), nearest as (
      select sides.*, cast(floor(${share} * (n - 1)) as bigint) + step as place,
        case when place < n_below then below when place < n - n_above then anchor else above end as measured
      from sides, range(2) as steps(step)
    )`;
}
