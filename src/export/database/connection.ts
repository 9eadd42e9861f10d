import { PartlyPublished, RowgateError } from '../../data/errors.js';
import type { ConnectOptions, Database, RelationKind, SchemaName, TableName } from '../../databases/database.js';
import { applySettings, DatabaseError, isStatementError } from '../../databases/database.js';
import { connect, typeOfUrl, urlForms } from '../../databases/registry.js';
import { withoutSecrets } from '../../databases/url.js';
import type { SqlDialect } from '../../sql/dialect.js';
import { qualify } from '../../sql/qualify.js';

export async function connectToWrite(url: string, tag: ConnectOptions['tag']): Promise<Database> {
  if (typeOfUrl(url) === undefined)
    throw new RowgateError(`Can't write to ${withoutSecrets(url)}. Use a file, a directory, ${urlForms()}.`);
  const database = await connect(url, { tag }).catch((error: unknown) => {
    if (!(error instanceof DatabaseError)) throw error;
    throw new DatabaseError(error.message, error.connectionLost, 'DESTINATION_FAILED');
  });
  await applySettings(database);
  if (!(await database.catalog.isInMemory?.(database))) return database;
  await database.close();
  throw new RowgateError(
    `Can't write to ${withoutSecrets(url)}. DuckDB would hold the rows in memory only. Name a database file, as in duckdb:quality.duckdb.`,
  );
}

/** The schema that --schema names, or else the connection's own. */
export async function homeSchema(database: Database, given: string | undefined, of: string): Promise<SchemaName> {
  const { catalog, schema: own } = await database.catalog.current(database);
  const schema = given === undefined ? own : database.dialect.storedName(given);
  if (schema === undefined) throw new RowgateError(`${database.label} names no schema for ${of}. Add --schema.`);
  refuseBadName(database, schema, 'schema', 'Choose another --schema.');
  return { catalog, schema };
}

/** A write failed, and some rows stand or may yet arrive. */
class PartialWrite extends DatabaseError {}

/** Makes each write of one output. Without a transaction, the error of one says whether any of them may stand. */
export function writesTo({ can }: SqlDialect): (write: () => Promise<void>) => Promise<void> {
  let hasWritten = false;
  return async (write) => {
    try {
      await write();
      hasWritten = true;
    } catch (error) {
      if (can.transactions === 'all' || !(error instanceof DatabaseError)) throw error;
      throw hasWritten || error.connectionLost ? new PartialWrite(error.message, error.connectionLost) : error;
    }
  };
}

/** Turns a database's error into one that says what was being written. */
export function asWriteError(error: unknown, what: string): unknown {
  if (!(error instanceof DatabaseError)) return error;
  const failure = new RowgateError(`Can't write ${what}: ${error.message}`, {
    code: 'DESTINATION_FAILED',
    cause: error,
  });
  return error instanceof PartialWrite ? new PartlyPublished([`perhaps a part of ${what}`], failure) : failure;
}

export function refuseBadName(
  database: Database,
  name: string,
  of: 'schema' | 'table' | 'column',
  remedy: string,
): void {
  if (name === '' || name.includes('\0')) {
    throw new RowgateError(`${JSON.stringify(name)} can't be a name in ${database.label}. ${remedy}`);
  }
  const problem = database.catalog.nameProblem?.(name, of);
  if (problem) throw new RowgateError(`The name ${JSON.stringify(name)} ${problem}. ${remedy}`);
}

/** Creates a table or view in place of whatever has its name. Where it can, it does so in one step. */
export async function replaceRelation(
  database: Database,
  table: TableName,
  kind: RelationKind,
  query: string,
): Promise<void> {
  const { dialect, catalog } = database;
  const name = qualify(table, table.name, dialect);
  const existing = await catalog.relationKind(database, table);
  const definition = relationDefinition(kind, name, query, dialect);
  if (existing === kind && dialect.can.createOrReplaceTable) {
    try {
      return await database.execute(`CREATE OR REPLACE ${definition}`);
    } catch (error) {
      if (!isStatementError(error) || !catalog.isBeyondFormat?.(error)) throw error;
    }
  }
  if (existing) await database.execute(`DROP ${existing.toUpperCase()} ${name}`);
  await database.execute(`CREATE ${definition}`);
}

/** What follows CREATE for a stored table or view. */
export function relationDefinition(
  kind: RelationKind,
  name: string,
  query: string,
  { storedTableClause }: SqlDialect,
): string {
  return `${kind.toUpperCase()} ${name}${kind === 'table' && storedTableClause ? ` ${storedTableClause}` : ''} AS\n${query}`;
}
