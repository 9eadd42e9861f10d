import type { TextRow } from '../data/value.js';
import type { Database } from './database.js';

/** For a result that is known to be small. */
export async function allRows(database: Database, sql: string): Promise<TextRow[]> {
  const rows: TextRow[] = [];
  for await (const chunk of (await database.query(sql)).rows) for (const row of chunk) rows.push(row);
  return rows;
}
