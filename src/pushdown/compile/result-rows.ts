import { columnNamed, matchColumn } from '../../data/column-names.js';
import { distinctNames } from '../../data/distinct-names.js';
import { parseWritten } from '../../expression/parse.js';
import type { Typed } from '../../expression/tree.js';
import { MASKED } from '../../rules/masking.js';
import { DEFAULT_THRESHOLDS } from '../../rules/suite.js';
import { bindAsWritten } from '../../sql/as-written.js';
import type { SqlDialect } from '../../sql/dialect.js';
import { renderExpression } from '../../sql/render-expression.js';
import { bindFailCalc } from '../../verdict/fail-calc.js';
import { keyedHash, shown } from './cells.js';
import type { CompiledTest, ResultColumn, ResultRows } from './compiled-test.js';
import type { Compilation } from './source-table.js';
import { whereClause } from './term.js';

/** What a query around a test's result rows calls them. */
export const RESULT = 'rowgate_result';

function select(
  { open, from, order }: ResultRows,
  columns: readonly ResultColumn[],
  limit: number | undefined,
  dialect: SqlDialect,
): string {
  const items = columns
    .filter(({ hidden }) => !open || hidden)
    .map(({ sql, name }) => `${sql} AS ${dialect.quote(name)}`);
  const sorting = order.length > 0 ? ` ORDER BY ${order.join(', ')}` : '';
  return `SELECT ${[...(open ? ['*'] : []), ...items].join(', ')} ${from}${limit === undefined ? '' : `${sorting} LIMIT ${limit}`}`;
}

/** The columns that `fail_calc` sees and that are stored. Those that a rule names are spelt as dbt's would be. */
export function judgedColumns({ results, test, table }: CompiledTest, dialect: SqlDialect): ResultColumn[] {
  return results.columns.map((column) => {
    const isStored = test.shape.kind === 'query' || columnNamed(column.name, table!.scope.columns) !== undefined;
    return { ...column, name: dialect.storedName(column.name, isStored) };
  });
}

/** FROM, over the rows that `fail_calc` sees. */
export function fromJudgedRows(compiled: CompiledTest, dialect: SqlDialect): string {
  return `FROM ${judgedRows(compiled, dialect)}`;
}

function judgedRows(compiled: CompiledTest, dialect: SqlDialect): string {
  return `(${select(compiled.results, judgedColumns(compiled, dialect), compiled.test.limit, dialect)}) AS ${RESULT}`;
}

/** FROM, over the rows that are exported. No limit applies. */
export function fromExportedRows({ results }: CompiledTest, dialect: SqlDialect): string {
  return `FROM (${select(results, results.columns, undefined, dialect)}) AS ${RESULT}${whereClause(results.shownWhere)}`;
}

/** The query for a test's stored failures. */
export function storedRows(compiled: CompiledTest, kind: 'table' | 'view', compilation: Compilation): string {
  const { dialect } = compilation;
  const { results, test, table } = compiled;
  const columns = judgedColumns(compiled, dialect).filter(({ hidden }) => !hidden);
  // A view's definition would give away the key of the hash.
  const hashed = kind === 'table' && test.shape.kind !== 'query' ? (table?.primaryKey ?? []) : [];
  const names = distinctNames(
    columns.map(({ name }) => dialect.columnName(name)),
    (name) => name,
  );
  const items = columns.map(({ name, type, masked }, place) => {
    const value = { sql: dialect.quote(name), type, masked };
    const { sql } = masked && matchColumn(name, hashed).length > 0 ? keyedHash(value, compilation) : shown(value);
    const alias = dialect.quote(names[place]!);
    return sql === alias ? sql : `${sql} AS ${alias}`;
  });
  const list = { shown: '*', withheld: `'${MASKED}' AS withheld`, known: items.join(', ') }[results.open ?? 'known'];
  return `SELECT ${list} FROM (${select(results, columns, test.limit, dialect)}) AS ${RESULT}${whereClause(results.shownWhere)}`;
}

/** A test's `fail_calc`, as an aggregate over `fromJudgedRows`. */
export interface Figure {
  readonly sql: string;
  readonly type: Typed['type'];
  /** It is `count(*)`, which a table's scan can tell. */
  readonly isCount: boolean;
  readonly needsSingleRow: boolean;
}

export function figureOf(compiled: CompiledTest, compilation: Compilation): Figure {
  const { test, results } = compiled;
  const written = test.failCalc === DEFAULT_THRESHOLDS.failCalc ? undefined : writtenFigure(compiled, compilation);
  if (written)
    return { sql: renderExpression(written, compilation), type: written.type, isCount: false, needsSingleRow: false };
  const { aggregated, needsSingleRow } = bindFailCalc(
    test.failCalc,
    judgedColumns(compiled, compilation.dialect),
    compilation.clock,
    !!results.open,
    compilation.dialect.storedName,
  );
  const isCount = aggregated.kind === 'aggregate' && aggregated.arg === null;
  return { sql: renderExpression(aggregated, compilation), type: aggregated.type, isCount, needsSingleRow };
}

/** The `fail_calc`, if it goes to the database as written. */
function writtenFigure(compiled: CompiledTest, compilation: Compilation): Typed | undefined {
  const { test, results } = compiled;
  const { clock, dialect, written } = compilation;
  const scope = { table: "the test's result", columns: judgedColumns(compiled, dialect), open: !!results.open, clock };
  const figure = parseWritten({ text: test.failCalc }, Number.POSITIVE_INFINITY, `fail_calc "${test.failCalc}": `);
  return bindAsWritten(figure, scope, judgedRows(compiled, dialect), written.recipient);
}
