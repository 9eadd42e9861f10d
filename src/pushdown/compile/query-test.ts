import type { NamedType } from '../../data/data-type.js';
import { distinctNames } from '../../data/distinct-names.js';
import { shownColumns } from '../../rules/attributes.js';
import { hasMask } from '../../rules/masking.js';
import type { QueryShape } from '../../rules/shape.js';
import { type Test, tablesReadBy } from '../../rules/suite.js';
import { renderAsText } from '../../sql/render-value.js';
import {
  attributesOf,
  findCell,
  ownExplanation,
  recordIdOf,
  resultCells,
  resultKey,
  shown,
  textOrNull,
} from './cells.js';
import type { CompiledTest, ResultRows } from './compiled-test.js';
import { RESULT } from './result-rows.js';
import { type Compilation, shownName } from './source-table.js';
import { termOf } from './term.js';

/** A query's SQL, and its columns if a database could be asked for them. */
export interface DescribedQuery {
  readonly sql: string;
  /** Part of it is an argument as written, whose subquery may read any table. */
  readonly hasWrittenSql: boolean;
  readonly namesMasked: boolean;
  readonly columns: readonly NamedType[] | undefined;
}

export function queryTest(
  shape: QueryShape,
  test: Test,
  query: DescribedQuery,
  compilation: Compilation,
): CompiledTest {
  const { dialect } = compilation;
  const table = test.table === null ? undefined : compilation.tableOf(test.table);
  // No one can tell which of a query's columns come from a masked one.
  const withheld =
    query.namesMasked ||
    (query.hasWrittenSql && compilation.maskedTables.length > 0) ||
    tablesReadBy(test).some((name) => hasMask(compilation.tableOf(name).rules));
  const results = resultRows(shape, query, withheld, compilation);
  const cells = resultCells(results.columns, compilation).map((cell) => ({
    ...cell,
    name: shownName(cell.name, undefined, results.columns, dialect),
  }));
  const key = resultKey(cells, table, dialect);
  const names = shownColumns(
    shape,
    cells.map(({ name }) => name),
    key.map(({ name }) => name),
  );
  const [tested, ...others] = names.map((name) => findCell(cells, name)!);
  const subject = shape.subject && table && termOf(shape.subject, table, compilation);
  const wholeRow = query.columns === undefined && !withheld;
  const invalidRow = {
    recordId: recordIdOf(key, compilation),
    attribute: textOrNull(shape.valueColumn && !shape.template ? subject?.attribute : tested?.name, compilation),
    value: tested ? renderAsText(shown(tested), compilation) : textOrNull(null, compilation),
    explanation: ownExplanation(test, (name) => findCell(cells, name), compilation) ?? dialect.text(shape.complaint),
    attributes: wholeRow ? dialect.rowJson(RESULT) : attributesOf(others, compilation),
  };
  return { test, table, results, invalidRow, scan: table && { evaluated: undefined } };
}

function resultRows(
  { excess }: QueryShape,
  { sql, columns }: DescribedQuery,
  masked: boolean,
  { dialect }: Compilation,
): ResultRows {
  const given = columns?.map(({ name }) => name) ?? [];
  const names = distinctNames(given, (name) => name.toLowerCase());
  const renaming = names.some((name, index) => name !== given[index])
    ? ` (${names.map((name) => dialect.quote(name)).join(', ')})`
    : '';
  return {
    columns:
      columns?.map(({ type }, index) => ({ name: names[index]!, type, sql: dialect.quote(names[index]!), masked })) ??
      [],
    open: columns ? undefined : masked ? 'withheld' : 'shown',
    from: `FROM (${dialect.withColumnNames?.(sql, names) ?? sql}) AS rowgate_query${renaming}`,
    order: [],
    shownWhere: excess && `${dialect.quote(dialect.storedName(excess))} <> 0`,
  };
}
