import type { DatabaseCatalog, TableName } from '../database.js';
import {
  allRows,
  catalogColumns,
  currentPlace,
  isStatementError,
  quoteName,
  quoteTable,
  quoteText,
  tableType,
} from '../database.js';
import { duckdbUnsafeUse } from './unsafe-use.js';

const NOT_FOUND = /^Catalog Error: .* does not exist/s;

/** DuckDB's information schema first loads every built-in view, which takes ten times as long as a DESCRIBE. */
export const duckdbCatalog: DatabaseCatalog = {
  current: (database) => currentPlace(database, 'select current_database(), current_schema()'),

  describeTable: (database, table) =>
    catalogColumns(
      database,
      `select column_name, data_type, is_nullable = 'NO' and column_default is null from information_schema.columns
       where ${isTable(table)} order by ordinal_position`,
    ),

  async describeTableQuickly(database, table) {
    const sql = `SELECT column_name, column_type, "null" = 'NO' AND "default" IS NULL FROM (DESCRIBE ${quoteTable(table)})`;
    try {
      return await catalogColumns(database, sql);
    } catch (error) {
      if (isStatementError(error) && NOT_FOUND.test(error.message)) return [];
      throw error;
    }
  },

  async primaryKey(database, { catalog, schema, name }, sql) {
    const keyed = await allRows(database, `SELECT 1 FROM (DESCRIBE ${sql}) WHERE "key" IS NOT NULL`);
    if (keyed.length === 0) return [];
    const rows = await allRows(
      database,
      `SELECT unnest(constraint_column_names) FROM duckdb_constraints() WHERE constraint_type = 'PRIMARY KEY'
       AND ${same('database_name', catalog)} AND ${same('schema_name', schema)} AND ${same('table_name', name)}`,
    );
    return rows.map(([column]) => column!);
  },

  ensureSchema: (database, { catalog, schema }) =>
    database.execute(`create schema if not exists ${quoteName(catalog, schema)}`),

  relationKind: (database, table) =>
    tableType(database, `select table_type from information_schema.tables where ${isTable(table)}`),

  unsafeUse: duckdbUnsafeUse,

  // Besides `:memory:`, DuckDB opens a CSV or Parquet file as a database in memory.
  async isInMemory(database) {
    const sql = 'select 1 from duckdb_databases() where database_name = current_database() and path is null';
    return (await allRows(database, sql)).length > 0;
  },
};

function isTable({ catalog, schema, name }: TableName): string {
  return [same('table_catalog', catalog), same('table_schema', schema), same('table_name', name)].join(' and ');
}

/** DuckDB's names ignore letter case. */
function same(column: string, name: string): string {
  return `lower(${column}) = lower(${quoteText(name)})`;
}
