import { DuckDBInstance } from '@duckdb/node-api';

/** Loads a scratch folder's CSV files into its db.duckdb. Each table maps to the `types` of DuckDB's `read_csv`. */
export async function loadDuckdb({ path }, tables) {
  const instance = await DuckDBInstance.create(path('db.duckdb'));
  const connection = await instance.connect();
  for (const [name, types] of Object.entries(tables))
    await connection.run(`create table ${name} as from read_csv(?, types = ${types})`, [path(`${name}.csv`)]);
  connection.closeSync();
  instance.closeSync();
}
