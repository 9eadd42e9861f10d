import { DuckDBInstance } from '@duckdb/node-api';

/** Runs SQL through DuckDB's own driver, and returns the last statement's rows. The file is then free for the command. */
export async function inDuckdb(file, sql) {
  const instance = await DuckDBInstance.create(file);
  const connection = await instance.connect();
  try {
    return (await connection.runAndReadAll(sql)).getRowObjectsJson();
  } finally {
    connection.closeSync();
    instance.closeSync();
  }
}
