import { randomBytes } from 'node:crypto';
import { RowgateError } from '../../data/errors.js';
import type { Database, LoadableDatabase, TableName, WriteSession } from '../../databases/database.js';
import { allRows, DatabaseError } from '../../databases/database.js';
import { connectLoadable } from '../../databases/registry.js';
import { withoutSecrets } from '../../databases/url.js';

export async function connectToWrite(url: string): Promise<LoadableDatabase> {
  const database = await connectLoadable(url);
  if (!(await database.catalog.isInMemory?.(database))) return database;
  await database.close();
  throw new RowgateError(
    `Can't write to ${withoutSecrets(url)}. DuckDB would hold the rows in memory only. Name a database file, as in duckdb:quality.duckdb.`,
  );
}

export async function openWriteSession(url: string): Promise<WriteSession> {
  return (await connectToWrite(url)).writeSession(() => connectToWrite(url));
}

/**
 * Names a temporary table for the session's next transaction. A pooler may give that transaction another connection.
 * The name is unique so that the run then fails, and does not publish the rows of some other run.
 */
export function newStage(session: WriteSession): string {
  const name = `rowgate_stage_${randomBytes(8).toString('hex')}`;
  session.addStage(name);
  return name;
}

/** Turns a database's error into one that says what was being written. */
export function asWriteError(error: unknown, what: string): unknown {
  return error instanceof DatabaseError
    ? new RowgateError(`Can't write ${what}: ${error.message}`, { cause: error })
    : error;
}

export async function currentSchema(database: Database): Promise<Omit<TableName, 'name'>> {
  const [row] = await allRows(database, "select current_database(), coalesce(current_schema(), 'public')");
  return { catalog: row![0]!, schema: row![1]! };
}

export function refuseBadName(database: Database, name: string, remedy: string): void {
  if (name === '' || name.includes('\0')) {
    throw new RowgateError(`${JSON.stringify(name)} can't be a name in ${database.label}. ${remedy}`);
  }
  const problem = database.catalog.nameProblem?.(name);
  if (problem) throw new RowgateError(`The name ${JSON.stringify(name)} ${problem}. ${remedy}`);
}
