import { looseName, matchColumn } from '../data/column-names.js';
import { INTEGER, type NamedType } from '../data/data-type.js';
import { TestError } from '../data/errors.js';
import { bind } from '../expression/bind.js';
import { column } from '../expression/build.js';
import { quotedColumn } from '../expression/syntax/nodes.js';
import type { Typed } from '../expression/tree.js';
import { columnsOf } from '../expression/tree.js';
import type { QueryPart, QueryShape } from '../rules/shape.js';
import type { Test } from '../rules/suite.js';
import { bindConditionInTable, bindInTable, type SqlTable } from './bind-in-table.js';
import type { SqlDialect } from './dialect.js';
import type { SqlTarget } from './operand.js';
import { renderExpression } from './render-expression.js';

/** Throws a `TestError` for a table that is not there. */
export type TableFinder = (name: string) => SqlTable;

type ColumnsPart = Extract<QueryPart, { columnsOf: string }>;

export function targetOf({ scope, withoutCatalog }: SqlTable, dialect: SqlDialect): SqlTarget {
  return { dialect, timezone: scope.clock.timezone, withoutCatalog };
}

/** The query for a test's result rows, before `limit`. It can stand in brackets after FROM. */
export function renderQuery(test: Test & { shape: QueryShape }, dialect: SqlDialect, tableOf: TableFinder): string {
  const read = new Set<SqlTable>();
  const render = (part: QueryPart): string => {
    if (typeof part === 'string') return part;
    if ('identifier' in part) return dialect.quote(dialect.storedName(dialect.columnName(part.identifier)));
    if ('keyword' in part) return dialect.except;
    if ('columnCountOf' in part) return `${knownColumns(tableOf(part.columnCountOf)).length}`;
    if ('columnsOf' in part) {
      refuseUncomparedColumns(part, tableOf);
      return columnList(part, tableOf(part.columnsOf), dialect);
    }
    const table = tableOf('expr' in part ? part.over : part.table);
    if ('expr' in part)
      return renderExpression(
        bindInTable(part.expr, part.columns ? withColumns(table, part.columns, dialect) : table),
        targetOf(table, dialect),
      );
    read.add(table);
    if (!part.tested || !test.where) return table.sql;
    const where = renderExpression(bindConditionInTable(test.where, table), targetOf(table, dialect));
    return `(SELECT * FROM ${table.records ?? table.sql} WHERE ${where})`;
  };
  // The line break ends a trailing comment.
  const query = `${test.shape.parts.map(render).join('').trim().replace(/;$/, '')}\n`;
  return withCommonTables(query, [...read]);
}

/** The query, after the definitions that its tables need. It may have a WITH of its own. */
export function withCommonTables(query: string, tables: readonly Pick<SqlTable, 'commonTables'>[]): string {
  const common = new Map(tables.flatMap(({ commonTables }) => [...(commonTables ?? [])]));
  if (common.size === 0) return query;
  const definitions = [...common].map(([name, sql]) => `${name} AS (\n${sql}\n)`);
  return `WITH ${definitions.join(', ')}\nSELECT * FROM (${query}) AS rowgate_inlined\n`;
}

/** A table of one row with these columns, in the same database. */
function withColumns(table: SqlTable, given: readonly NamedType[], dialect: SqlDialect): SqlTable {
  const columns = given.map(({ name, type }) => ({ name: dialect.storedName(name), type }));
  const nulls = columns.map(({ name, type }) => `CAST(NULL AS ${dialect.typeName(type)}) AS ${dialect.quote(name)}`);
  const scope = { ...table.scope, table: "the test's result", columns, open: false };
  return { ...table, scope, records: `(SELECT ${nulls.join(', ')}) AS rowgate_row` };
}

/**
 * The table's real columns. Without a catalog it throws, since the declared columns may be incomplete or stale and
 * could pass a test falsely.
 */
export function knownColumns({ scope, withoutCatalog }: SqlTable): readonly NamedType[] {
  if (!withoutCatalog) return scope.columns;
  throw new TestError(`This test needs the catalog's list of the columns of ${scope.table}. Run it with --source.`);
}

/** As in dbt. Otherwise a table that has lost a column would still equal the other. */
function refuseUncomparedColumns(part: ColumnsPart, tableOf: TableFinder): void {
  const { columnsOf: tested, comparedWith, only, except = [] } = part;
  const [table, other] = [tableOf(tested), tableOf(comparedWith)];
  if (only?.length || table.withoutCatalog || other.withoutCatalog) return;
  const covered = new Set([...table.scope.columns.map(({ name }) => name), ...except].map(looseName));
  const extra = other.scope.columns.find(({ name }) => !covered.has(looseName(name)));
  if (!extra) return;
  throw new TestError(
    `${tested} has no column "${extra.name}", which ${comparedWith} has. Name it in exclude_columns, or give compare_columns.`,
  );
}

function columnList({ only, except = [], roundTo }: ColumnsPart, table: SqlTable, dialect: SqlDialect): string {
  if (table.withoutCatalog && !only?.length && except.length === 0 && roundTo === undefined) return '*';
  const names = only?.length
    ? only.flatMap((name) => columnsOf(bind(column(name), table.scope)))
    : knownColumns(table).map(({ name }) => name);
  const kept = names.filter((name) => matchColumn(looseName(name), except).length === 0);
  if (kept.length === 0) throw new TestError(`no column of ${table.scope.table} is left to compare`);
  const item = (name: string): string => {
    const value = bind(quotedColumn(name), table.scope);
    const rounds = roundTo !== undefined && (value.type.kind === 'decimal' || value.type.kind === 'float');
    const places: Typed = { kind: 'constant', type: INTEGER, value: BigInt(roundTo ?? 0) };
    const shown: Typed = rounds ? { kind: 'call', name: 'round', args: [value, places], type: value.type } : value;
    return `${renderExpression(shown, targetOf(table, dialect))} AS ${dialect.quote(dialect.columnName(name))}`;
  };
  return kept.map(item).join(', ');
}
