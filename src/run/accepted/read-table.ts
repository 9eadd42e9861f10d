import { type Batch, MAX_BATCH_LENGTH } from '../../data/batch.js';
import { matchColumn } from '../../data/column-names.js';
import { RowgateError } from '../../data/errors.js';
import { applySettings, DatabaseError } from '../../databases/database.js';
import { connect } from '../../databases/registry.js';
import { withoutSecrets } from '../../databases/url.js';
import { batchOf } from '../../engine/spill/snapshot.js';
import { homeSchema } from '../../export/database/connection.js';
import { textColumn } from '../../formats/text-column.js';
import { qualify } from '../../sql/qualify.js';

interface ReadOptions {
  readonly schema?: string | undefined;
  readonly timezone: string;
  /** The run loads this table, and makes it the first time. */
  readonly mayBeAbsent: boolean;
}

/** Those of the columns that a database's table has, as text in standard form. */
export async function* readTable(
  url: string,
  name: string,
  columns: readonly string[],
  { schema, timezone, mayBeAbsent }: ReadOptions,
): AsyncGenerator<Batch> {
  const refuse = (problem: string): never => {
    throw new RowgateError(`Can't read the accepted records of ${name} in ${withoutSecrets(url)}: ${problem}`, {
      code: 'ENVIRONMENT_FAILED',
      table: name,
    });
  };
  const explain = (error: unknown): never => {
    throw error instanceof DatabaseError ? refuse(error.message) : error;
  };
  const database = await connect(url, { readOnly: !mayBeAbsent, timezone }).catch(explain);
  try {
    await applySettings(database);
    const table = {
      ...(await homeSchema(database, schema, 'the accepted records')),
      name: database.dialect.storedName(name),
    };
    const stored = await database.catalog.describeTable(database, table);
    if (stored.length === 0 && mayBeAbsent) return;
    if (stored.length === 0) refuse(`the schema ${table.schema} has no such table. Name its schema with --schema.`);
    const names = columns.filter((column) => matchColumn(column, stored).length > 0);
    const list = names.map((column) => database.dialect.quote(stored[matchColumn(column, stored)[0]!]!.name));
    const sql = `SELECT ${list.join(', ') || 1} FROM ${qualify(table, table.name, database.dialect)}`;
    for await (const chunk of (await database.query(sql)).rows) {
      for (let from = 0; from < chunk.length; from += MAX_BATCH_LENGTH) {
        const rows = chunk.slice(from, from + MAX_BATCH_LENGTH);
        const cells = names.map((column, at) => [column, textColumn(rows.map((row) => row[at] ?? null))] as const);
        yield batchOf(rows.length, names, new Map(cells));
      }
    }
  } catch (error) {
    explain(error);
  } finally {
    await database.close();
  }
}
