import { DuckDBInstance } from '@duckdb/node-api';

/** Runs SQL through DuckDB's own driver, and returns the last statement's rows. The file is then free for the command. */
export async function inDuckdb(file, sql, values?) {
  const instance = await DuckDBInstance.create(file);
  const connection = await instance.connect();
  try {
    return (await connection.runAndReadAll(sql, values)).getRowObjectsJson();
  } finally {
    connection.closeSync();
    instance.closeSync();
  }
}

/** Loads a scratch folder's CSV files into its db.duckdb. Each table maps to the `types` of DuckDB's `read_csv`. */
export async function loadDuckdb({ path }, tables) {
  for (const [name, types] of Object.entries(tables)) {
    const sql = `create table ${name} as from read_csv(?, types = ${types})`;
    await inDuckdb(path('db.duckdb'), sql, [path(`${name}.csv`)]);
  }
}
