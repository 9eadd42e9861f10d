import type { NamedType } from '../../data/data-type.js';
import { levelOf, levelsTo } from '../../data/element-path.js';
import { TestError } from '../../data/errors.js';
import { levelOfColumns, pathsIn } from '../../expression/array-paths.js';
import { arrayCallOf, bind } from '../../expression/bind.js';
import { childrenOf, type Expr, type Typed, UnknownSql } from '../../expression/tree.js';
import type { AggregateShape, DuplicateShape, LookupShape, RowShape } from '../../rules/shape.js';
import { cast } from '../../sql/operand.js';
import { ArrayPaths } from './array-paths.js';
import { aliasOf, type Compilation, type SourceTable } from './source-table.js';

const PLAIN_AGGREGATE = /^array_(?:sum|min|max)\s*\([^[]*$/i;

/** Tests that unnest a table in the same way get the same object, and so share a scan. */
const unnestings = new WeakMap<SourceTable, Map<string, SourceTable>>();

/** The expressions that a shape evaluates on its own table. */
export function expressionsOf(shape: RowShape | DuplicateShape | LookupShape | AggregateShape): (Expr | undefined)[] {
  switch (shape.kind) {
    case 'row':
      return [shape.filter, shape.check, shape.subject, ...(shape.scaffolding ?? []).map(({ expr }) => expr)];
    case 'duplicate':
      return [shape.filter, ...shape.keys.map(({ expr }) => expr)];
    case 'lookup':
      return [shape.filter, shape.key.expr];
    case 'aggregate':
      return [shape.filter, shape.subject, ...[...shape.groupBy, ...shape.measures].map(({ expr }) => expr)];
  }
}

/**
 * The table as these expressions read it. Where they look into arrays, it has a row for each element, and each path and
 * call is one of its columns, so that a test compiles as any other does.
 */
export function unnestFor(
  expressions: readonly (Expr | undefined)[],
  table: SourceTable,
  compilation: Compilation,
): SourceTable {
  const { arrays } = compilation.dialect;
  if (arrays === undefined || table.withoutCatalog) return table;
  const paths = new ArrayPaths(table, arrays, compilation);
  // A database may have a function of its own for `array_sum(scores)`, which can mean something else.
  const isDatabasesOwn = ({ name }: NamedType): boolean =>
    PLAIN_AGGREGATE.test(name) && compilation.written.accepts(`(${name})`, table.records);
  const read = expressions
    .flatMap((expr) => (expr ? elementsRead(expr, paths) : []))
    .filter((each) => !isDatabasesOwn(each));
  const level = levelOfColumns(
    read.map(({ name }) => name),
    paths.scope,
  );
  if (level === undefined) return table;
  const computed = [...new Map(read.filter(({ name }) => !paths.find(name)).map((each) => [each.name, each])).values()];
  const key = JSON.stringify([level, ...computed.map(({ name }) => name)]);
  const known = unnestings.get(table) ?? new Map<string, SourceTable>();
  unnestings.set(table, known);
  return known.get(key) ?? known.set(key, unnest(table, level, computed, paths, compilation)).get(key)!;
}

/** The paths and calls in an expression. A call that can't be made is left out, and goes to the database as written. */
function elementsRead(expr: Expr, paths: ArrayPaths): NamedType[] {
  if (expr.kind !== 'column' && expr.kind !== 'subject')
    return childrenOf<Expr>(expr).flatMap((child) => elementsRead(child, paths));
  const within = (node: Typed): NamedType[] =>
    node.kind === 'column' && node.readsElements ? [node] : childrenOf<Typed>(node).flatMap(within);
  try {
    const read = within(bind(expr, paths.scope));
    for (const path of read.flatMap(({ name }) => pathsIn(name, paths.scope))) if (levelOf(path)) paths.require(path);
    return read;
  } catch (error) {
    const hasPath = (expr.kind === 'column' ? expr.name : expr.text).includes('[]');
    if (!(error instanceof TestError) || (hasPath && !(error instanceof UnknownSql))) throw error;
    return [];
  }
}

/** @param computed The calls, and the optional paths that the table lacks. */
function unnest(
  table: SourceTable,
  level: string,
  computed: readonly NamedType[],
  paths: ArrayPaths,
  compilation: Compilation,
): SourceTable {
  const { dialect } = compilation;
  const levels = levelsTo(level);
  const elements = levels.map((_, depth) => `rowgate_element_${depth}`);
  const indexes = levels.map((_, depth) => `rowgate_index_${depth}`);
  const selections = levels.map((each, depth) => {
    const { element, index } = dialect.arrays!.unnest(paths.array(each, elements));
    return `${element} AS ${elements[depth]}, ${index} AS ${indexes[depth]}`;
  });
  const faults = new Map<string, string>();
  const added = computed.map(({ name, type }, place): NamedType => {
    const value = `rowgate_computed_${place}`;
    const { sql, fault } = arrayCallOf(name, paths.scope)
      ? paths.call(name, level, elements)
      : { sql: cast('NULL', type, compilation), fault: undefined };
    if (fault) faults.set(name, `${value}_fault`);
    selections.push(`${sql} AS ${value}${fault ? `, ${fault} AS ${faults.get(name)}` : ''}`);
    return { name, type, fieldPath: [value] };
  });
  const alias = aliasOf(table, dialect);
  const over = (records: string): string =>
    selections.reduce((inner, items) => `(SELECT *, ${items} FROM ${inner}) AS ${alias}`, records);
  const columns = [...table.scope.columns, ...paths.at(level).map((each) => paths.placed(each, elements)), ...added];
  return {
    ...table,
    records: over(table.records),
    scope: { ...table.scope, columns },
    unnested: { table, level, indexes, faults, over },
  };
}
