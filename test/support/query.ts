import { inDuckdb } from './duckdb-file.js';

/** As `inDuckdb`, with each row as a list. */
export async function query(file, sql) {
  return (await inDuckdb(file, sql)).map(Object.values);
}
