import { columnNamed, findField, matchColumn } from '../../data/column-names.js';
import type { NamedType } from '../../data/data-type.js';
import { TestError } from '../../data/errors.js';
import type { Clock } from '../../expression/tree.js';
import type { DeclaredColumn, Quoting, Table } from '../../rules/suite.js';
import type { SqlTable } from '../../sql/bind-in-table.js';
import type { SqlDialect } from '../../sql/dialect.js';
import { type SqlTarget, TABLE_ALIAS } from '../../sql/operand.js';
import type { SchemaPath } from '../../sql/qualify.js';
import type { StoredFailures } from '../../verdict/summary.js';
import type { WrittenSql } from './written-sql.js';

/** What one set of tests is compiled with. */
export interface Compilation extends SqlTarget {
  readonly clock: Clock;
  /** The secret for the hash that replaces a masked key column. */
  readonly maskKey: string;
  readonly quoting: Quoting;
  /** The tables of the rules that have a masked column, which a user's SQL could read by name. */
  readonly maskedTables: readonly Table[];
  readonly written: WrittenSql;
  /** Throws a `TestError` for a table that is not there. */
  tableOf(name: string): SourceTable;
}

/** What decides the letter case of a table's name. */
export type Naming = Pick<Compilation, 'dialect' | 'quoting'>;

/** A table in the database under test, with its rules. */
export interface SourceTable extends SqlTable {
  readonly rules: Table;
  /** What follows FROM to give every column of `scope`, including optional ones that the table lacks. */
  readonly records: string;
  /** Those optional ones. */
  readonly absent?: readonly string[] | undefined;
  /** Its TABLE_PATH, which in a script may lack the catalog. */
  readonly path: SchemaPath & { readonly name: string };
  readonly primaryKey: readonly string[];
  /** It is an ephemeral model, which reads a table that has a masked column. */
  readonly readsMasked?: boolean | undefined;
  /** Set where `records` is made from the table for tests that look into its arrays. */
  readonly unnested?: Unnesting | undefined;
}

/** The table's own columns come first in the scope, and then the paths and calls. */
export interface Unnesting {
  readonly table: SourceTable;
  /** There is a row for each element at this level, or with '' for each record. */
  readonly level: string;
  /** The columns with each element's place in its array, from the outermost. */
  readonly indexes: readonly string[];
  /** By call: the column that says why it has no value. */
  readonly faults: ReadonlyMap<string, string>;
  /** Gives `records` again, from a copy of the table in which each record has its `RECORD_NUMBER`. */
  over(numbered: string): string;
}

export const RECORD_NUMBER = 'rowgate_record';

/** The query for a copy of the table in which each record has a number. Two such copies need not agree. */
export function numberedRecords({ records }: SourceTable): string {
  return `SELECT *, ROW_NUMBER() OVER () AS ${RECORD_NUMBER} FROM ${records}`;
}

/** What a user's SQL can call the table. */
export function aliasOf(table: SourceTable, dialect: SqlDialect): string {
  return findColumn(table, table.path.name) ? TABLE_ALIAS : dialect.quote(table.path.name);
}

export function pathText({ catalog, schema, name }: SourceTable['path']): string {
  return [...(catalog === undefined ? [] : [catalog]), schema, name].join('.');
}

/** Where the manifest or the source's declaration puts the table, or else in the run's schema. */
export function pathOf(table: Table, home: SchemaPath, { dialect, quoting: usual }: Naming): SourceTable['path'] {
  const { name, relation, quoting = usual } = table;
  return {
    catalog: relation?.database === undefined ? home.catalog : dialect.storedName(relation.database, quoting.database),
    schema: relation?.schema === undefined ? home.schema : dialect.storedName(relation.schema, quoting.schema),
    name: dialect.storedName(relation?.name ?? name, quoting.identifier),
  };
}

/** Where a test's failures are stored in the source. */
export function storedPathOf({ schema, table }: StoredFailures, { dialect, quoting }: Naming): SourceTable['path'] {
  return { schema: dialect.storedName(schema, quoting.schema), name: dialect.storedName(table, quoting.identifier) };
}

/** The declared columns, under the names that the database would have for them. */
export function storedColumns({ columns }: Table, dialect: SqlDialect): DeclaredColumn[] {
  return columns.map((column) => ({ ...column, name: dialect.storedName(column.name, column.quoted) }));
}

/**
 * What evidence calls a column: the name that the rules declare, as on files. Another is given in small letters where
 * the database has only put it in capitals.
 */
export function shownName(
  name: string,
  rules: Table | undefined,
  columns: readonly NamedType[],
  dialect: SqlDialect,
): string {
  const declared = rules?.columns[matchColumn(name, rules.columns)[0] ?? -1]?.name;
  const small = name.toLowerCase();
  const shown = declared ?? (dialect.storedName(small) === name ? small : name);
  return columnNamed(shown, columns) ? name : shown;
}

/** Finds the table's column, or a struct's field, for a name in the rules, which may differ in letter case. */
export function findColumn({ scope }: Pick<SqlTable, 'scope'>, name: string): NamedType | undefined {
  return scope.columns[matchColumn(name, scope.columns)[0] ?? -1] ?? findField(name, scope.columns);
}

/** @param role Why the column is wanted: "the primary key". */
export function requireColumn(table: Pick<SqlTable, 'scope'>, name: string, role: string): NamedType {
  const column = findColumn(table, name);
  if (column) return column;
  if (table.scope.open) return { name: table.scope.storedName?.(name) ?? name, type: { kind: 'untyped' } };
  throw new TestError(`There is no column "${name}" in ${table.scope.table}, though ${role} names it.`);
}

/** Adds those of the run's attributes that the table has. */
export function withAttributes(table: SourceTable, attributes: readonly string[]): SourceTable {
  const additionalAttributes = [
    ...table.rules.additionalAttributes,
    ...attributes.filter((name) => findColumn(table, name)),
  ];
  return { ...table, rules: { ...table.rules, additionalAttributes } };
}
