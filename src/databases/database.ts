import { createRequire } from 'node:module';
import type { DataType, NamedType } from '../data/data-type.js';
import { type ErrorCode, messageOf, RowgateError } from '../data/errors.js';
import { parseDataType } from '../data/type-names.js';
import type { TextRow } from '../data/value.js';
import type { SqlDialect } from '../sql/dialect.js';
import type { ProfileConnection, ProfileOutput } from './profile.js';

/** One kind of database. Its folder's `adapter.ts` exports it, and `registry.ts` lists it. */
export interface Adapter {
  /** Those that `compile` offers. The first has dbt's name for the adapter. */
  readonly dialects: readonly [SqlDialect, ...SqlDialect[]];
  readonly url: RegExp;
  /** The URL's form, for messages. */
  readonly usage: string;
  /** The schema that a URL names, which is then the default of `--schema`. */
  schemaOf?(url: string): string | undefined;
  /** Imports the driver's code only when it is called. */
  open(url: string, options: ConnectOptions): Promise<Database>;
  /** Turns an output of dbt's profiles.yml into a connection. */
  readonly profile?: (output: ProfileOutput) => Promise<ProfileConnection>;
}

export interface ConnectOptions {
  /** Enforced where the database has a way to. */
  readonly readOnly?: boolean | undefined;
  /** The zone in which instants in results are formatted. Default: UTC. */
  readonly timezone?: string | undefined;
  /** Whose statements these are, for the database's query history. */
  readonly tag?: { readonly configurationId: string; readonly processingId?: string } | undefined;
}

export interface QueryResult {
  readonly columns: readonly NamedType[];
  /** In chunks, so that a large result is never held whole. It must be read to its end, or left by `break`. */
  readonly rows: AsyncIterable<readonly TextRow[]>;
}

/**
 * One connection, with everything that is specific to its kind of database. A statement that fails throws a
 * `DatabaseError`, and no message holds a secret. A statement is sent again only under an id by which the database
 * knows it, so that it never runs twice.
 */
export interface Database {
  readonly dialect: SqlDialect;
  readonly catalog: DatabaseCatalog;
  /** The URL without its secrets. */
  readonly label: string;
  execute(sql: string): Promise<void>;
  /** Each value is the text that `formatValue` gives, with every digit. */
  query(sql: string): Promise<QueryResult>;
  /** Stops the running statement, which then fails. It does nothing if there is none. */
  cancel(): Promise<void>;
  /** It may be called twice. */
  close(): Promise<void>;
}

/**
 * A database with a bulk path, temporary tables, and transactions that can create and drop. Any other takes its rows by
 * plain statements.
 */
export interface LoadableDatabase extends Database {
  /**
   * Adds rows in bulk, within the open transaction if there is one.
   * The schema `pg_temp` means the connection's temporary tables, in every database.
   */
  load(table: { schema: string; name: string }, columns: readonly string[], rows: readonly TextRow[]): Promise<void>;
  /** @param reconnect Opens another connection to the same database, in case this one is lost. */
  writeSession(reconnect: () => Promise<LoadableDatabase>): WriteSession;
}

export function isLoadable(database: Database): database is LoadableDatabase {
  return 'writeSession' in database;
}

/** The catalog is named too, since DuckDB refuses `analytics.t` as ambiguous in a file called analytics. */
export interface SchemaName {
  readonly catalog: string;
  readonly schema: string;
}

export interface TableName extends SchemaName {
  readonly name: string;
}

export type RelationKind = 'table' | 'view';

export interface CatalogColumn {
  readonly name: string;
  /** As the database writes it. */
  readonly sqlType: string;
  /** What that name means in this database. Undefined if rowgate does not know it. */
  readonly type: DataType | undefined;
  /** An insert that leaves it out would fail. */
  readonly needsValue: boolean;
}

/** Inspects and changes the schemas and tables of one kind of database, over the connection that it is given. */
export interface DatabaseCatalog {
  /** Two columns may have names that differ only in letter case. */
  readonly isCaseSensitive?: boolean;
  /** The connection's catalog, and its schema if it has one. */
  current(database: Database): Promise<{ catalog: string; schema: string | undefined }>;
  /** Empty if there is no such table or schema. */
  describeTable(database: Database, table: TableName): Promise<CatalogColumn[]>;
  /** A table's columns for its tests, where those of a query would say less. It throws if there is no such table. */
  readableColumns?(database: Database, table: TableName): Promise<readonly NamedType[]>;
  /** A faster `describeTable` that may run a failing statement, so it is not for use inside a transaction. */
  describeTableQuickly?(database: Database, table: TableName): Promise<CatalogColumn[]>;
  /**
   * The key's columns in order. Empty for a view, or a table with no primary key.
   * @param sql The table's name as queries write it.
   */
  primaryKey(database: Database, table: TableName, sql: string): Promise<string[]>;
  /** Undefined if the schema has nothing of that name. */
  relationKind(database: Database, table: TableName): Promise<RelationKind | undefined>;
  /** A schema that is there must need no right to create one. */
  ensureSchema(database: Database, schema: SchemaName): Promise<void>;
  /** Whether a DELETE or a CREATE OR REPLACE was refused only because the table's format, such as Parquet, has none. */
  isBeyondFormat?(error: DatabaseError): boolean;
  /** Whether what is written would be gone once the connection closes. */
  isInMemory?(database: Database): Promise<boolean>;
  /**
   * What a user's query would do besides reading tables, where only the database can tell: "a file", "nextval()".
   * @param canWrite The session is not read-only.
   */
  unsafeUse?(database: Database, sql: string, canWrite: boolean): Promise<string | undefined>;
  /** Why the database can't keep a name as it is. The text follows "The name …". */
  nameProblem?(name: string, of: 'schema' | 'table' | 'column'): string | undefined;
}

export interface Transaction {
  run(database: LoadableDatabase): Promise<void>;
  /** Waits for other exclusive transactions. For one that creates, drops or deletes. */
  readonly exclusive: boolean;
  /** It needs nothing of the connection's, such as a temporary table, so a new connection can run it again. */
  readonly repeatable: boolean;
  /** Where its rows are, in SQL. They confirm a commit whose answer was lost. */
  readonly inserts?: { readonly table: string; readonly where: string };
}

/** A writer's connection. Each transaction takes effect exactly once, even if the connection is lost. */
export interface WriteSession {
  /** The current connection, which a reconnect replaces. */
  readonly database: LoadableDatabase;
  /** Notes a temporary table that only the next transaction needs. */
  addStage(name: string): void;
  transact(transaction: Transaction): Promise<void>;
  /** Does the work and rolls it back, to learn early whether the database would refuse it. */
  dryRun(work: () => Promise<void>): Promise<void>;
  /** An open transaction ends with the connection. A committed one stands, even if closing fails. */
  close(): Promise<void>;
}

export class DatabaseError extends RowgateError {
  override readonly name: string = 'DatabaseError';

  constructor(
    message: string,
    /** The statement may or may not have taken effect, and a new connection may succeed. */
    readonly connectionLost = false,
    code: ErrorCode = 'ENVIRONMENT_FAILED',
  ) {
    super(message, { code });
  }
}

/** The database refused one statement, and the connection can take another. */
export function isStatementError(error: unknown): error is DatabaseError {
  return error instanceof DatabaseError && !error.connectionLost;
}

export function isConnectionLoss(error: unknown): error is DatabaseError {
  return error instanceof DatabaseError && error.connectionLost;
}

/** For a result that is known to be small. */
export async function allRows(database: Database, sql: string): Promise<TextRow[]> {
  const rows: TextRow[] = [];
  for await (const chunk of (await database.query(sql)).rows) for (const row of chunk) rows.push(row);
  return rows;
}

/** @param relation What follows FROM: a table's name, or a query in brackets. */
export async function relationColumns(database: Database, relation: string): Promise<readonly NamedType[]> {
  const { columns, rows } = await database.query(`SELECT * FROM ${relation} AS rowgate_described LIMIT 0`);
  for await (const _ of rows);
  return columns;
}

/** Runs a query for each column's name, type and `needsValue`. */
export async function catalogColumns(database: Database, sql: string): Promise<CatalogColumn[]> {
  const rows = await allRows(database, sql);
  return rows.map(([name, sqlType, needed]) => ({
    name: name!,
    sqlType: sqlType!,
    type: parseDataType(sqlType!),
    needsValue: needed === 'true',
  }));
}

/** Runs a query for the connection's catalog and schema. */
export async function currentPlace(database: Database, sql: string): ReturnType<DatabaseCatalog['current']> {
  const [row] = await allRows(database, sql);
  return { catalog: row![0]!, schema: row![1] ?? undefined };
}

/** Runs a query for the information schema's `table_type`. */
export async function tableType(database: Database, sql: string): Promise<RelationKind | undefined> {
  const [found] = await allRows(database, sql);
  return found && (found[0] === 'VIEW' ? 'view' : 'table');
}

/** Applies the settings that the dialect's SQL needs. A managed service may forbid one, having fixed it already. */
export async function applySettings(database: Database, settings = database.dialect.preamble): Promise<void> {
  for (const setting of settings) await database.execute(setting).catch(() => {});
}

/** The tag as one text, for a database that takes it so. */
export function tagText({ tag }: ConnectOptions): string {
  return JSON.stringify({ app: 'rowgate', configuration_id: tag?.configurationId, processing_id: tag?.processingId });
}

export function quoteTable({ catalog, schema, name }: TableName): string {
  return quoteName(catalog, schema, name);
}

/** Standard SQL quoting, which DuckDB and PostgreSQL share. */
export function quoteName(...parts: readonly string[]): string {
  return parts.map((part) => `"${part.replaceAll('"', '""')}"`).join('.');
}

export function quoteText(text: string): string {
  return `'${text.replaceAll("'", "''")}'`;
}

/** Drivers are optional dependencies, so one may be absent. */
export async function importDriver<T>(database: string, packages: string, load: () => Promise<T>): Promise<T> {
  try {
    return await load();
  } catch (error) {
    const cause = messageOf(error).split('\n')[0];
    throw new RowgateError(`The ${database} driver can't be loaded (${cause}). Install it: npm install ${packages}`, {
      code: 'ENVIRONMENT_FAILED',
    });
  }
}

/**
 * A vendor's driver is a peer dependency, which neither the bundler nor the type checker may look for.
 * @param major The version to install, if the latest is not supported.
 */
export function requireDriver<T>(database: string, packageName: string, major?: number): Promise<T> {
  const wanted = major === undefined ? packageName : `${packageName}@${major}`;
  return importDriver(database, wanted, async () => createRequire(import.meta.url)(packageName));
}
