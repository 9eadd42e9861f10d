import { expr } from '../expression/build.js';
import type { Expr } from '../expression/tree.js';
import { conditionOf, groupsOf } from './arguments.js';
import type { Arguments } from './rule.js';
import type { NamedExpr, QueryPart } from './shape.js';

export type Query = readonly QueryPart[];

/**
 * A template tag for portable SQL. An interpolated string is SQL too, so a user's text must go in as an `expr` or an
 * `identifier`.
 */
export function sql(strings: TemplateStringsArray, ...holes: (QueryPart | Query)[]): Query {
  const indents = strings.flatMap((text) => [...text.matchAll(/\n( *)/g)].map((match) => match[1]!.length));
  const margin = `\n${' '.repeat(indents.length > 0 ? Math.min(...indents) : 0)}`;
  return strings.flatMap((text, index) => {
    const dedented = text.replaceAll(margin, '\n');
    return [index === 0 ? dedented.replace(/^\n/, '') : dedented, holes[index] ?? []].flat();
  });
}

export function joined(queries: readonly Query[], separator: string): Query {
  return queries.flatMap((query, index) => (index === 0 ? query : [separator, ...query]));
}

/** The records that a query starts from. */
export interface QuerySource {
  readonly table: string;
  /** Whether the test's `where` applies. */
  readonly tested: boolean;
  readonly filter?: Expr | undefined;
  readonly groups: readonly NamedExpr[];
  /** Only for `inMemory`, since other databases may drop the order of a subquery. */
  readonly sortedBy?: Expr | undefined;
}

/** The tested table, as dbt_expectations narrows and groups it. */
export function expectationSource(args: Arguments, table: string): QuerySource {
  return { table, tested: true, filter: conditionOf(args), groups: groupsOf(args, 'group_by') };
}

/** The names under which `selectFrom` gives the groups' keys. */
export function keyNames(groups: readonly NamedExpr[]): string[] {
  return groups.map((_, index) => `key_${index + 1}`);
}

/** Selects the groups' keys, then `values` by name. What follows it can use plain SQL on those names. */
export function selectFrom(
  { table, tested, filter, groups, sortedBy }: QuerySource,
  values: Readonly<Record<string, Expr>>,
): Query {
  const keys = keyNames(groups).map((name, index) => [name, groups[index]!.expr] as const);
  const items = [...keys, ...Object.entries(values)].map(
    ([name, value]) => sql`${{ expr: value, over: table }} as ${name}`,
  );
  const where = filter ? sql` where ${{ expr: filter, over: table }}` : [];
  const records = sortedBy
    ? sql`(select * from ${{ table, tested }} as rowgate_table order by ${{ expr: sortedBy, over: table }} nulls last)`
    : { table, tested };
  return sql`select ${joined(items, ', ')} from ${records} as rowgate_table${where}`;
}

/** Groups by the leading items of a select list. */
export function groupByKeys(groups: readonly NamedExpr[]): string {
  return groups.length === 0 ? '' : ` group by ${groups.map((_, index) => index + 1).join(', ')}`;
}

export function partitionByKeys(groups: readonly NamedExpr[]): string {
  return groups.length === 0 ? '' : `partition by ${keyNames(groups).join(', ')} `;
}

/** Starts a select list with the keys. */
export function leadingKeys(groups: readonly NamedExpr[]): string {
  return keyNames(groups)
    .map((key) => `${key}, `)
    .join('');
}

/** Starts the final select list with the keys, under the names that the user gave. */
export function shownKeys(groups: readonly NamedExpr[]): Query {
  return keyNames(groups).flatMap((key, index) => sql`${key} as ${{ identifier: groups[index]!.name }}, `);
}

/** A bound or a tolerance, which reads no column. */
export function constant(value: Expr, table: string): Query {
  return sql`(${{ expr: value, over: table }})`;
}

/** Makes an undeclared column, which may be text in the database, a number. */
export function asNumber(value: Expr): Expr {
  return expr`${value} + 0`;
}
