import { TestError } from '../../data/errors.js';
import { hasMask } from '../../rules/masking.js';
import type { QueryPart } from '../../rules/shape.js';
import type { EphemeralModel, Suite, Table } from '../../rules/suite.js';
import { bareTable } from '../../rules/suite.js';
import type { SqlDialect } from '../../sql/dialect.js';
import { withCommonTables } from '../../sql/render-query.js';
import type { SourceTable } from './source-table.js';

// dbt builds no table for an ephemeral model. As dbt does, each query that reads one defines it with WITH.

export type Inlined = Pick<SourceTable, 'sql' | 'records' | 'commonTables' | 'readsMasked'>;

/** The rules of a table. Of one that only an ephemeral model reads, they may say no more than where it is. */
export function rulesOf(suite: Suite, name: string, reader?: EphemeralModel): Table {
  const relation = [...(reader?.template.calls.values() ?? [])].find(({ table }) => table === name)?.path;
  return suite.tables.find((table) => table.name === name) ?? { ...bareTable(name), relation };
}

export function circularModel(name: string): TestError {
  return new TestError(`The ephemeral model ${name} reads itself, through ref(). Break the circle.`);
}

/** @param parts The model's SQL, rendered. */
export function inlineModel(
  name: string,
  parts: readonly QueryPart[],
  tableOf: (name: string) => SourceTable,
  dialect: SqlDialect,
): Inlined {
  const pieces = parts.map((part) => (typeof part === 'object' && 'table' in part ? tableOf(part.table) : `${part}`));
  const read = pieces.filter((piece) => typeof piece !== 'string');
  const sql = dialect.quote(`__dbt__cte__${name.replaceAll(/\W/g, '_')}`);
  const commonTables = new Map(read.flatMap((table) => [...(table.commonTables ?? [])]));
  commonTables.set(sql, pieces.map((piece) => (typeof piece === 'string' ? piece : piece.sql)).join(''));
  return {
    sql,
    records: `(${withCommonTables(`SELECT * FROM ${sql}`, [{ commonTables }])}) AS ${sql}`,
    commonTables,
    readsMasked: read.some(mayQuoteMasked),
  };
}

/** Whether the database's error about the table could quote a masked value. */
export function mayQuoteMasked({ rules, readsMasked }: Pick<SourceTable, 'rules' | 'readsMasked'>): boolean {
  return hasMask(rules) || readsMasked === true;
}
