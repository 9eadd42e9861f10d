import { TestError } from '../../data/errors.js';
import type { QueryPart } from '../../rules/shape.js';
import { isInCode } from '../../rules/shape.js';
import type { Test } from '../../rules/suite.js';
import { renderQuery } from '../../sql/render-query.js';
import { aggregateTest } from './aggregate-test.js';
import { columnsTest, monitorTest } from './columns-test.js';
import type { CompiledTest } from './compiled-test.js';
import { duplicateTest } from './duplicate-test.js';
import { lookupTest } from './lookup-test.js';
import { type DescribedQuery, queryTest } from './query-test.js';
import { rowTest } from './row-test.js';
import type { Compilation } from './source-table.js';
import { expressionsOf, unnestFor } from './unnest.js';
import { withinRecordTest } from './within-record-test.js';

/** What a test's template gave. */
export interface RenderedSql {
  readonly parts: readonly QueryPart[];
  /** It, or a query of its macros, names a table with a masked column in its own text, and not by `ref()`. */
  readonly namesMasked: boolean;
}

type Reads = Pick<DescribedQuery, 'hasWrittenSql' | 'namesMasked'>;

/**
 * Throws a `TestError` for a test that can't be written as SQL.
 * @param number Unique among the tests that may share a scan.
 * @param describe Asks the database for a query's columns.
 */
export async function compileTest(
  test: Test,
  number: number,
  compilation: Compilation,
  describe?: (sql: string) => Promise<DescribedQuery['columns']>,
  rendered?: RenderedSql,
): Promise<CompiledTest> {
  const { written } = compilation;
  const usesBefore = written.uses;
  const given =
    rendered && test.shape.kind === 'query' ? { ...test, shape: { ...test.shape, parts: rendered.parts } } : test;
  const reads = (): Reads => ({
    hasWrittenSql: written.uses > usesBefore,
    namesMasked: rendered?.namesMasked ?? false,
  });
  const compiled = await compileShape(given, number, compilation, reads, describe);
  return { ...compiled, test, hasWrittenSql: written.uses > usesBefore };
}

async function compileShape(
  test: Test,
  number: number,
  compilation: Compilation,
  reads: () => Reads,
  describe?: (sql: string) => Promise<DescribedQuery['columns']>,
): Promise<CompiledTest> {
  const { shape } = test;
  if (shape.kind === 'broken') throw new TestError(shape.reason);
  if (isInCode(shape) || shape.kind === 'json-schema') {
    const what = {
      custom: 'A JavaScript predicate',
      'standard-schema': 'A schema in code',
      'json-schema': 'A JSON Schema',
    }[shape.kind];
    throw new TestError(`${what} can't run inside a database. Run this test on a file or a stream, or exclude it.`);
  }
  if (shape.kind === 'query') {
    const sql = renderQuery({ ...test, shape }, compilation.dialect, compilation.tableOf);
    return queryTest(shape, test, { sql, ...reads(), columns: await describe?.(sql) }, compilation);
  }
  const stored = compilation.tableOf(test.table!);
  if (shape.kind === 'columns') return columnsTest(shape, test, stored, compilation);
  if (shape.kind === 'monitor') return monitorTest(shape, test, stored, compilation);
  const table = unnestFor([test.where, ...expressionsOf(shape)], stored, compilation);
  switch (shape.kind) {
    case 'row':
      return rowTest(shape, test, table, compilation);
    case 'duplicate':
      if (shape.within) return withinRecordTest(shape, test, table, compilation);
      return duplicateTest(shape, test, table, compilation, `rowgate_${number}`);
    case 'lookup':
      return lookupTest(shape, test, table, compilation, `rowgate_${number}`);
    case 'aggregate':
      return aggregateTest(shape, test, table, compilation);
  }
}
