import { RowgateError } from '../../data/errors.js';
import {
  allRows,
  type Database,
  DatabaseError,
  type LoadableDatabase,
  quoteName,
  quoteText,
} from '../../databases/database.js';
import { connectLoadable } from '../../databases/registry.js';
import { withoutSecrets } from '../../databases/url.js';

const POSTGRES_NAME_BYTES = 63;

/** The catalog is named too, since DuckDB refuses `analytics.t` as ambiguous in a file called analytics. */
export interface TableName {
  readonly catalog: string;
  readonly schema: string;
  readonly name: string;
}

export interface CatalogColumn {
  readonly name: string;
  readonly sqlType: string;
  /** An insert that leaves it out would fail. */
  readonly needsValue: boolean;
}

export async function connectToWrite(url: string): Promise<LoadableDatabase> {
  const database = await connectLoadable(url);
  if (database && !(await isInMemory(database))) return database;
  await database?.close();
  const remedy = database
    ? 'DuckDB would hold the rows in memory only. Name a database file, as in duckdb:quality.duckdb'
    : 'Use duckdb:FILE or postgres://USER@HOST/DATABASE, a file or a directory';
  throw new RowgateError(`Can't write to ${withoutSecrets(url)}. ${remedy}.`);
}

/** Besides `:memory:`, DuckDB opens a CSV or Parquet file as a database in memory. */
export async function isInMemory(database: Database): Promise<boolean> {
  const sql = 'select 1 from duckdb_databases() where database_name = current_database() and path is null';
  return database.engine === 'duckdb' && (await allRows(database, sql)).length > 0;
}

/** Gives the engine's refusal its place. */
export function asWriteError(error: unknown, place: string): unknown {
  return error instanceof DatabaseError
    ? new RowgateError(`Can't write ${place}: ${error.message}`, { cause: error })
    : error;
}

export function sqlName({ catalog, schema, name }: TableName): string {
  return quoteName(catalog, schema, name);
}

export function sqlList(names: readonly string[]): string {
  return names.map((name) => quoteName(name)).join(', ');
}

export async function currentSchema(database: Database): Promise<Omit<TableName, 'name'>> {
  const [row] = await allRows(database, "select current_database(), coalesce(current_schema(), 'public')");
  return { catalog: row![0]!, schema: row![1]! };
}

/** PostgreSQL would cut a long name without a word, and two names could then be one. */
export function refuseBadName(database: Database, name: string, remedy: string): void {
  const bytes = Buffer.byteLength(name);
  if (bytes === 0 || name.includes('\0')) {
    throw new RowgateError(`${JSON.stringify(name)} can't be a name in ${database.label}. ${remedy}`);
  }
  if (database.engine === 'postgres' && bytes > POSTGRES_NAME_BYTES) {
    throw new RowgateError(
      `The name ${JSON.stringify(name)} is too long for PostgreSQL: ${bytes} bytes, where it allows ${POSTGRES_NAME_BYTES}. ${remedy}`,
    );
  }
}

/** None if there is no such table. */
export async function describeTable(database: Database, table: TableName): Promise<CatalogColumn[]> {
  const sql =
    database.engine === 'postgres'
      ? `select attname, format_type(atttypid, atttypmod), attnotnull and not atthasdef and attidentity = ''
         from pg_attribute join pg_class on pg_class.oid = attrelid join pg_namespace on pg_namespace.oid = relnamespace
         where nspname = ${quoteText(table.schema)} and relname = ${quoteText(table.name)}
           and attnum > 0 and not attisdropped order by attnum`
      : `select column_name, data_type, is_nullable = 'NO' and column_default is null from information_schema.columns
         where ${isTable(database, table)} order by ordinal_position`;
  const rows = await allRows(database, sql);
  return rows.map(([name, sqlType, needsValue]) => ({
    name: name!,
    sqlType: sqlType!,
    needsValue: needsValue === 'true',
  }));
}

export async function dropRelation(database: Database, table: TableName): Promise<void> {
  const [found] = await allRows(
    database,
    `select table_type from information_schema.tables where ${isTable(database, table)}`,
  );
  if (found) await database.execute(`drop ${found[0] === 'VIEW' ? 'view' : 'table'} ${sqlName(table)}`);
}

/** It looks first, because even `if not exists` needs the right to create one. */
export async function ensureSchema(database: Database, { catalog, schema }: TableName): Promise<void> {
  if (database.engine === 'duckdb')
    return database.execute(`create schema if not exists ${quoteName(catalog, schema)}`);
  const found = await allRows(database, `select 1 from pg_namespace where nspname = ${quoteText(schema)}`);
  if (found.length === 0) await database.execute(`create schema ${quoteName(schema)}`);
}

function isTable(database: Database, { catalog, schema, name }: TableName): string {
  const fold = database.engine === 'duckdb' ? 'lower' : '';
  const same = (column: string, value: string): string => `${fold}(${column}) = ${fold}(${quoteText(value)})`;
  return [same('table_catalog', catalog), same('table_schema', schema), same('table_name', name)].join(' and ');
}
