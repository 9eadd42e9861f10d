import { looseName } from '../../data/column-names.js';
import { TestError } from '../../data/errors.js';
import { parseWithoutLimit } from '../../expression/parse.js';
import { childrenOf, type Expr } from '../../expression/tree.js';
import type { QueryPart, QueryShape } from '../../rules/shape.js';
import { type Test, tablesReadBy } from '../../rules/suite.js';
import type { ColumnChoice } from '../checks/feed-check.js';
import { nodesOf, type ParsedSql, type SqlNode } from './syntax-tree.js';

// Which columns a query's result can depend on. The others are NULL in DuckDB, so a doubt must end in 'all'.

/** By table. */
export type NeededColumns = ReadonlyMap<string, ColumnChoice>;

/**
 * @param parsed The SQL, if the user wrote it. A rule's own SQL reaches a table only through its parts.
 * @param tableIn The table that a schema holds.
 */
export function neededColumns(
  test: Test & { shape: QueryShape },
  parsed: ParsedSql | undefined,
  tableIn: (schema: string) => string | undefined,
): NeededColumns {
  const { parts, sorts = [] } = test.shape;
  const tables = tablesReadBy(test);
  // A rule such as `equality` writes one table's expressions over another table too.
  const hasEveryColumn = parts.some((part) => typeof part !== 'string' && 'columnsOf' in part && !part.only?.length);
  const whole = hasEveryColumn ? tables : parsed ? (new UnnamedReads(parsed, tableIn).tables() ?? tables) : [];
  const named = [...sorts.flatMap(namesIn), ...parts.flatMap((part) => namesInPart(part, test.where))].map(looseName);
  const unqualified = tables
    .map((table) => looseName(`${table}.`))
    .flatMap((prefix) => named.filter((name) => name.startsWith(prefix)).map((name) => name.slice(prefix.length)));
  const names = new Set([...named, ...unqualified, ...(parsed ? nodesOf(parsed).flatMap(wordsIn) : [])]);
  return new Map(tables.map((table) => [table, whole.includes(table) ? 'all' : names]));
}

function namesInPart(part: QueryPart, where: Expr | undefined): readonly string[] {
  if (typeof part === 'string') return [];
  if ('expr' in part) return namesIn(part.expr);
  if ('columnsOf' in part) return part.only ?? [];
  return 'table' in part && part.tested && where ? namesIn(where) : [];
}

/** Without a header, it is known only at the end whether a subject is a column or an expression. */
function namesIn(expr: Expr): string[] {
  if (expr.kind === 'column') return [expr.name];
  if (expr.kind !== 'subject') return childrenOf<Expr>(expr).flatMap(namesIn);
  try {
    return [expr.text, ...namesIn(parseWithoutLimit(expr.text))];
  } catch (error) {
    if (error instanceof TestError) return [expr.text];
    throw error;
  }
}

/** Every name in a node. DuckDB calls the second of two columns `id` either `id_1` or `id:1`. */
function wordsIn(node: SqlNode): string[] {
  const { column_names, using_columns, qualified_name, column, text } = node;
  const words = [column_names, using_columns, qualified_name?.path, column, text].flatMap((each) => each ?? []);
  return words.map(looseName).flatMap((word) => {
    const forms = [word];
    for (let form = word; /[_:]\d+$/.test(form); forms.push(form)) form = form.replace(/[_:]\d+$/, '');
    return forms;
  });
}

/** An item of a FROM clause, with the tables whose columns it has without naming them. */
interface Source {
  readonly name: string;
  readonly tables: readonly string[];
}

const KNOWN_SOURCES = ['BASE_TABLE', 'SUBQUERY', 'JOIN', 'EMPTY', 'EXPRESSION_LIST', 'TABLE_FUNCTION'];
const KNOWN_QUERIES = ['SELECT_NODE', 'SET_OPERATION_NODE', 'RECURSIVE_CTE_NODE'];
/** Others, such as `query_table`, may read a table. */
const SERIES_FUNCTIONS = ['range', 'generate_series', 'unnest'];

/**
 * Follows each `*` in a user's SQL. One that only hands columns on to a query that names what it wants, as in
 * `with orders as (select * from …)`, reads nothing by itself.
 */
class UnnamedReads {
  private readonly nodes: readonly SqlNode[];
  private readonly starred = new Map<SqlNode, readonly string[]>();
  private isUnclear = false;

  constructor(
    private readonly parsed: ParsedSql,
    private readonly tableIn: (schema: string) => string | undefined,
  ) {
    this.nodes = nodesOf(parsed);
  }

  /** The tables of which the query reads columns that it does not name. Undefined if that could be any. */
  tables(): string[] | undefined {
    const { nodes } = this;
    const queries = nodes.filter((node) => node.cte_map !== undefined);
    const items = queries.flatMap(({ from_table }) => itemsOf(from_table));
    const sources = items.map((item) => this.sourceOf(item));
    const handsOn = new Set([
      ...items.filter((item) => !item.column_name_alias?.length).map((item) => item.subquery?.node),
      ...nodes.filter((node) => !node.aliases?.length).map((node) => node.query_node),
      ...nodes.filter((node) => node.subquery_type === 'EXISTS').map((node) => node.subquery?.node),
    ]);
    const plainStars = new Set(queries.flatMap((query) => [...starsOf(query), orderByAll(query)]));
    // A table's name can stand for its whole row, as in `to_json(orders)` and `orders.to_json()`.
    const rowNames = new Set(
      nodes
        .flatMap((node) => node.column_names?.at(-1) ?? (node.function_name && node.qualified_name?.path) ?? [])
        .map(looseName),
    );
    const tables = [
      ...queries
        .filter((query) => !handsOn.has(query) || usesEveryItem(query))
        .flatMap((query) => this.starredBy(query)),
      ...sources.filter(({ name }) => rowNames.has(name)).flatMap((source) => source.tables),
      ...items
        .filter((item) => item.column_name_alias?.length || item.ref_type === 'NATURAL')
        .flatMap((item) => this.sourceOf(item).tables),
    ];
    const isUnclear =
      this.isUnclear ||
      this.parsed.error ||
      queries.some(({ type }) => !KNOWN_QUERIES.includes(`${type}`)) ||
      items.some((item) => !isKnownSource(item)) ||
      nodes.some((node) => node.type === 'POSITIONAL_REFERENCE' || (node.type === 'STAR' && !plainStars.has(node))) ||
      [...rowNames].some((name) => name.startsWith('unnamed_subquery'));
    return isUnclear ? undefined : tables;
  }

  /** The tables whose columns a query gives through a `*`. */
  private starredBy(query: SqlNode | undefined): readonly string[] {
    if (query === undefined) return [];
    const known = this.starred.get(query);
    if (known) return known;
    // CTEs are found by name alone, so one may lead back to itself.
    this.starred.set(
      query,
      this.nodes.flatMap(({ schema_name = '' }) => this.tableIn(schema_name) ?? []),
    );
    const tables = starsOf(query).flatMap(({ relation_name }) => {
      const items = itemsOf(query.from_table);
      const chosen = relation_name ? items.filter((item) => nameOf(item) === looseName(relation_name)) : items;
      if (chosen.length === 0) this.isUnclear = true;
      return chosen.flatMap((item) => this.sourceOf(item).tables);
    });
    this.starred.set(query, [...new Set(tables)]);
    return this.starred.get(query)!;
  }

  private sourceOf(item: SqlNode): Source {
    const { type, left, right, subquery, schema_name = '', table_name = '' } = item;
    const name = nameOf(item);
    if (type === 'JOIN') return { name, tables: [left!, right!].flatMap((side) => this.sourceOf(side).tables) };
    if (type !== 'BASE_TABLE') return { name, tables: this.starredBy(subquery?.node) };
    const table = this.tableIn(schema_name);
    if (table !== undefined) return { name, tables: [table] };
    const ctes = this.nodes
      .flatMap((node) => node.cte_map?.map ?? [])
      .filter(({ key }) => looseName(key) === looseName(table_name));
    if (ctes.length === 0) this.isUnclear = true;
    return { name, tables: ctes.flatMap(({ value }) => this.starredBy(value.query_node)) };
  }
}

/** A FROM clause and all that it joins. */
function itemsOf(from: SqlNode | undefined): SqlNode[] {
  if (!from) return [];
  return from.type === 'JOIN' ? [from, ...itemsOf(from.left), ...itemsOf(from.right)] : [from];
}

function nameOf({ alias, table_name = '' }: SqlNode): string {
  return looseName(alias || table_name);
}

function isKnownSource({ type, function: call }: SqlNode): boolean {
  return KNOWN_SOURCES.includes(`${type}`) && (!call || SERIES_FUNCTIONS.includes(call.function_name ?? ''));
}

function starsOf({ select_list = [] }: SqlNode): SqlNode[] {
  return select_list.filter(({ type, columns, expr }) => type === 'STAR' && !columns && !expr);
}

function ordersOf({ modifiers = [] }: SqlNode): SqlNode[] {
  return modifiers.flatMap(({ orders = [] }) => orders.map(({ expression }) => expression));
}

/** `ORDER BY ALL` is written as a star, and means the query's own items. */
function orderByAll(query: SqlNode): SqlNode | undefined {
  const [first, second] = ordersOf(query);
  return first?.type === 'STAR' && first.columns && !first.expr && !second ? first : undefined;
}

/** Whether it may tell rows apart, or sort them, by items that it does not name. */
function usesEveryItem(query: SqlNode): boolean {
  const { modifiers = [], group_expressions = [], aggregate_handling } = query;
  return (
    aggregate_handling !== 'STANDARD_HANDLING' ||
    modifiers.some(({ type }) => type === 'DISTINCT_MODIFIER') ||
    [...ordersOf(query), ...group_expressions].some(({ type }) => type !== 'COLUMN_REF')
  );
}
