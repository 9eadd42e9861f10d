import { describeType } from '../../data/type-names.js';
import type { DatabaseCatalog } from '../database.js';
import { allRows, isStatementError, relationColumns } from '../database.js';
import { spark } from './dialect.js';

const NOT_FOUND = /(?:TABLE_OR_VIEW|SCHEMA)_NOT_FOUND/;

export const sparkCatalog: DatabaseCatalog = {
  async describeTable(database, { catalog, schema, name }) {
    try {
      const columns = await relationColumns(database, qualified(catalog, schema, name));
      return columns.map((column) => ({ name: column.name, sqlType: describeType(column.type), needsValue: false }));
    } catch (error) {
      if (isStatementError(error) && NOT_FOUND.test(error.message)) return [];
      throw error;
    }
  },

  async primaryKey(database, _, sql) {
    const lines = await allRows(database, `DESCRIBE TABLE EXTENDED ${sql}`);
    return keyInDefinitions(lines.map(([, definition]) => definition ?? ''));
  },

  ensureSchema: (database, { catalog, schema }) =>
    database.execute(`CREATE SCHEMA IF NOT EXISTS ${qualified(catalog, schema)}`),

  async dropRelation(database, { catalog, schema, name }) {
    const relation = qualified(catalog, schema, name);
    await database.execute(`DROP TABLE IF EXISTS ${relation}`).catch((error: unknown) => {
      if (!isStatementError(error) || !/\bview\b/i.test(error.message)) throw error;
      return database.execute(`DROP VIEW ${relation}`);
    });
  },
};

function qualified(...parts: readonly string[]): string {
  return parts.map((part) => spark.quote(part)).join('.');
}

/** Catalogs that keep keys, such as Unity Catalog, describe one as ``PRIMARY KEY (`a`, `b`)``. */
export function keyInDefinitions(definitions: readonly string[]): string[] {
  const list = definitions.map((text) => /^PRIMARY KEY \(((?:`[^`]*`|[^`)])*)\)/.exec(text)?.[1]).find(Boolean) ?? '';
  return [...list.matchAll(/(?:^|,)\s*(?:`((?:[^`]|``)*)`|(\w+))/g)].map(
    ([, quoted, plain]) => plain ?? quoted!.replaceAll('``', '`'),
  );
}
