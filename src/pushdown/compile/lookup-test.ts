import { type DataType, FLOAT, integerRange } from '../../data/data-type.js';
import { unify } from '../../expression/bind.js';
import type { LookupShape } from '../../rules/shape.js';
import type { Test } from '../../rules/suite.js';
import { bindInTable } from '../../sql/bind-in-table.js';
import { comparable } from '../../sql/render-cast.js';
import { phrase, sentence } from './cells.js';
import type { CompiledTest } from './compiled-test.js';
import { keyOrder, recordInvalidRow } from './record-row.js';
import type { Compilation, SourceTable } from './source-table.js';
import {
  allOf,
  boundTerm,
  evaluatedBy,
  faultsWithin,
  noFault,
  onlyWithin,
  orFaulty,
  recordFilterOf,
  termOf,
  whereClause,
} from './term.js';
import { unnestFor } from './unnest.js';

/** @param prefix Starts the names that the test adds to its table's scan. */
export function lookupTest(
  shape: LookupShape,
  test: Test,
  table: SourceTable,
  compilation: Compilation,
  prefix: string,
): CompiledTest {
  const parent = unnestFor(
    [shape.parent.key, shape.parent.filter],
    compilation.tableOf(shape.parent.table),
    compilation,
  );
  const subject = termOf(shape.key.expr, table, compilation);
  const [ours, theirs] = unify(subject.typed, bindInTable(shape.parent.key, parent), compilation.clock);
  // DuckDB would take a column that the parent lacks from the child, and every key would then find itself.
  const qualifier = compilation.withoutCatalog ? `${prefix}_parents` : undefined;
  const parents = qualifier ? `(SELECT * FROM ${parent.records}) AS ${qualifier}` : parent.records;
  const inParent = { ...compilation, qualifier };
  const filter = recordFilterOf([test.where, shape.filter], table, compilation);
  const parentFilter = recordFilterOf([shape.parent.filter], parent, inParent);
  const key = onlyWithin(filter.sql, boundTerm(ours, table, compilation));
  const parentKey = onlyWithin(parentFilter.sql, boundTerm(theirs, parent, inParent));
  const mayBeNaN = [key, parentKey].every(({ type }) => type.kind === 'float');
  const [sought, offered] = comparable([key, parentKey], compilation).map(
    (sql) => (mayBeNaN && compilation.dialect.joinKey?.(sql, FLOAT)) || sql,
  );
  const faults = faultsWithin(filter, [key]);

  const found = `${prefix}_key`;
  const usable = allOf([parentFilter.sql, ...noFault(parentKey.faults)]);
  const parentKeys = (name: string): string =>
    `SELECT DISTINCT ${offered} AS ${name} FROM ${parents}${whereClause(usable)}`;
  // The table's other tests share this join, so a record must match at most one row. Two distinct parent keys can both
  // equal it: long integers compared with a double, or 'a' and 'A' under a collation. For such types, the join is with
  // the child's own distinct keys that have a parent.
  const matched = [key, parentKey].every(({ type }) => comparesExactly(type))
    ? parentKeys(found)
    : `SELECT DISTINCT ${sought} AS ${found} FROM ${table.records} JOIN (${parentKeys(`${prefix}_parent_key`)}) AS ${prefix}_parent ON ${sought} = ${prefix}_parent_key`;
  const join = { sql: `LEFT JOIN (${matched}) AS ${prefix} ON ${sought} = ${found}`, columns: [] };
  const fails = orFaulty(allOf([filter.sql, `${key.sql} IS NOT NULL`, `${found} IS NULL`])!, faults);

  const words = [...phrase(subject, compilation), ` has no match in ${shape.parent.table}.`];
  const failure = { inputs: key.columns, explanation: sentence(words, compilation), faults };
  const { invalidRow, reads } = recordInvalidRow(test, failure, table, compilation);
  return {
    test,
    table,
    results: {
      columns: [{ ...subject, name: shape.key.name }],
      from: `FROM ${table.records} ${join.sql} WHERE ${fails}`,
      order: keyOrder(table, compilation),
    },
    invalidRow,
    scan: { ...evaluatedBy(filter), records: { join, fails, reads: [...reads, ...filter.columns] } },
  };
}

/** No database rounds such a value, or applies a collation, to compare it with another. */
function comparesExactly(type: DataType): boolean {
  return type.kind === 'date' || (type.kind === 'integer' && integerRange(type) !== undefined);
}
