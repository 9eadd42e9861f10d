import { dropRelation, ensureSchema, type TableName } from '../../export/database/catalog.js';
import { qualify, qualifySchema } from '../compile/source-table.js';
import { isRefusal, type Source } from '../source.js';

export async function createSchema(source: Source, { catalog, schema }: Omit<TableName, 'name'>): Promise<void> {
  if (source.engine !== 'spark') return ensureSchema(source, { catalog, schema, name: '' });
  await source.execute(`CREATE SCHEMA IF NOT EXISTS ${qualifySchema({ catalog, schema }, source.dialect)}`);
}

/** Drops the table or view, if there is one. */
export async function drop(source: Source, table: TableName): Promise<void> {
  if (source.engine !== 'spark') return dropRelation(source, table);
  const name = qualify(table, table.name, source.dialect);
  await source.execute(`DROP TABLE IF EXISTS ${name}`).catch((error: unknown) => {
    if (!isRefusal(error) || !/\bview\b/i.test(error.message)) throw error;
    return source.execute(`DROP VIEW ${name}`);
  });
}
