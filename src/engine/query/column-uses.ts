import { looseName } from '../../data/column-names.js';
import { addTo } from '../../data/groups.js';
import { bind } from '../../expression/bind.js';
import type { Typed } from '../../expression/tree.js';
import { childrenOf, columnsOf } from '../../expression/tree.js';
import type { QueryShape } from '../../rules/shape.js';
import type { Test } from '../../rules/suite.js';
import type { SqlTable } from '../../sql/bind-in-table.js';
import { nodesOf, operandsOf, type ParsedSql, type SqlNode } from './syntax-tree.js';

// What a query does with its tables' columns, which decides the type that an undeclared one takes.

const EXTREMES = ['min', 'max', 'least', 'greatest'];

/** The names, in lower case, of the columns whose values a query puts in order. */
export interface OrderedColumns {
  readonly all: ReadonlySet<string>;
  /** The columns that the query would sort as text, putting `10` before `9`. */
  readonly unguarded: ReadonlySet<string>;
}

/**
 * Finds them by name, through aliases.
 * @param isUsers The user wrote the SQL. A rule's own SQL compares numbers as numbers, and lists what it sorts by.
 */
export function orderedColumns(parsed: ParsedSql, isUsers: boolean): OrderedColumns {
  const nodes = nodesOf(parsed);
  const comparisons = nodes.map(comparedBy);
  const unguarded = [
    ...nodes.flatMap((node) => (EXTREMES.includes(node.function_name ?? '') ? operandsOf(node) : [])),
    ...(isUsers ? nodes.flatMap(sortedBy) : []),
    ...(isUsers ? comparisons.filter((sides) => sides.every(({ type }) => type !== 'VALUE_CONSTANT')).flat() : []),
  ];
  return {
    all: sourcesOf([...unguarded, ...comparisons.flat()], nodes),
    unguarded: sourcesOf(unguarded, nodes),
  };
}

/** The columns that some operands pass on, and those that the query's `nodes` pass on under these names as aliases. */
function sourcesOf(operands: readonly SqlNode[], nodes: readonly SqlNode[]): Set<string> {
  const names = new Set(operands.flatMap(passedColumns));
  // The loop also visits the names that it adds.
  for (const name of names) {
    const aliased = nodes.filter(({ alias }) => alias?.toLowerCase() === name);
    for (const source of aliased.flatMap(passedColumns)) names.add(source);
  }
  return names;
}

function comparedBy({ type, left, right, input, lower, upper }: SqlNode): SqlNode[] {
  const orders = typeof type === 'string' && /^COMPARE_(?:LESS|GREATER|(?:NOT_)?BETWEEN)/.test(type);
  return orders ? [left, right, input, lower, upper].flatMap((side) => side ?? []) : [];
}

/** A query's ORDER BY matters only under a LIMIT. That of a window or an aggregate always does. */
function sortedBy(node: SqlNode): SqlNode[] {
  const { type, order_bys, modifiers = [] } = node;
  const isLimited = modifiers.some((modifier) => modifier.type === 'LIMIT_MODIFIER');
  const clauses = [type === 'ORDER_MODIFIER' ? undefined : node, order_bys, ...(isLimited ? modifiers : [])];
  return clauses.flatMap((clause) => clause?.orders ?? []).map(({ expression }) => expression);
}

/** The columns whose values an expression gives as they are, or only trimmed. */
function passedColumns(node: SqlNode): string[] {
  const { type, function_name: name = '', column_names, case_checks = [], else_expr } = node;
  const children = operandsOf(node);
  if (column_names) return column_names.slice(-1).map((column) => column.toLowerCase());
  if (else_expr) return [...case_checks.map(({ then_expr }) => then_expr), else_expr].flatMap(passedColumns);
  if (type === 'OPERATOR_COALESCE' || EXTREMES.includes(name)) return children.flatMap(passedColumns);
  const passesFirst = /^(?:nullif|[lr]?trim|lag|lead|any_value|(?:first|last)(?:_value)?)$/.test(name);
  return passesFirst ? children.slice(0, 1).flatMap(passedColumns) : [];
}

/** The strings that a query compares a column with, or puts in its place, through aliases. Names are in lower case. */
export function stringsBeside(parsed: ParsedSql): Map<string, string[]> {
  const found = new Map<string, string[]>();
  const nodes = nodesOf(parsed);
  for (const node of nodes) {
    const { type, function_name, left, right } = node;
    if (!/^(?:COMPARE_|OPERATOR_COALESCE)/.test(String(type)) && function_name !== 'nullif') continue;
    const sides = left && right ? [left, right] : operandsOf(node);
    const strings = sides.flatMap(({ literal }) => (literal?.kind === 'STRING' ? literal.text : []));
    if (strings.length === 0) continue;
    for (const column of sourcesOf(sides, nodes)) for (const text of strings) addTo(found, column, text);
  }
  return found;
}

/** The columns that a rule compares or groups by whole, and computes nothing from. A loose name holds for every table. */
export function keyColumns({ parts }: QueryShape, tables: ReadonlyMap<string, SqlTable>): Set<string> {
  const whole: string[] = [];
  const computed: string[] = [];
  for (const part of parts) {
    if (typeof part === 'string') continue;
    if ('columnsOf' in part) {
      const isRounded = (kind: string): boolean => part.roundTo !== undefined && ['decimal', 'float'].includes(kind);
      for (const { name, type } of tables.get(part.columnsOf)!.scope.columns)
        (isRounded(type.kind) ? computed : whole).push(name);
    } else if ('expr' in part && !part.columns) {
      const typed = bind(part.expr, tables.get(part.over)!.scope);
      (typed.kind === 'column' ? whole : computed).push(...columnsOf(typed));
    }
  }
  const excluded = new Set(computed.map(looseName));
  return new Set(whole.map(looseName).filter((name) => !excluded.has(name)));
}

/** The boolean columns that a rule turns into text, by loose name. As a boolean, `false` is `f` in `concat`. */
export function booleansAsText(test: Test & { shape: QueryShape }, tables: ReadonlyMap<string, SqlTable>): string[] {
  const within = (node: Typed): string[] =>
    node.kind === 'cast' && node.type.kind === 'text' && node.arg.kind === 'column' && node.arg.type.kind === 'boolean'
      ? [looseName(node.arg.name)]
      : childrenOf(node).flatMap(within);
  return test.shape.parts.flatMap((part) => {
    if (typeof part === 'string') return [];
    if ('expr' in part && !part.columns) return within(bind(part.expr, tables.get(part.over)!.scope));
    return 'table' in part && part.tested && test.where ? within(bind(test.where, tables.get(part.table)!.scope)) : [];
  });
}
