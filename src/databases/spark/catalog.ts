import type { TextRow } from '../../data/value.js';
import type { Database, DatabaseCatalog, TableName } from '../database.js';
import { allRows, currentPlace, DatabaseError, isStatementError, relationColumns } from '../database.js';
import { spark } from './dialect.js';
import { describedType } from './type-names.js';

const NOT_FOUND = /(?:TABLE_OR_VIEW|SCHEMA)_NOT_FOUND/;
const OTHER_FORMAT =
  /UNSUPPORTED_FEATURE\.TABLE_OPERATION|only supported with v2 tables|only supports Delta|is not a Delta table/i;

/** Sets the zone and the catalog, and closes the connection if that fails. */
export async function startSession(database: Database, catalog: string | undefined): Promise<void> {
  try {
    await database.execute("SET TIME ZONE 'UTC'");
    if (catalog !== undefined) await database.execute(`SET CATALOG ${spark.quote(catalog)}`);
  } catch (error) {
    await database.close();
    if (!(error instanceof DatabaseError)) throw error;
    throw new DatabaseError(`Can't connect to ${database.label}: ${error.message}`, error.connectionLost);
  }
}

export const sparkCatalog: DatabaseCatalog = {
  current: (database) => currentPlace(database, 'SELECT CURRENT_CATALOG(), CURRENT_SCHEMA()'),

  async describeTable(database, table) {
    const { columns } = await describe(database, table);
    return columns.map(([name, type]) => ({
      name: name!,
      sqlType: type!,
      type: describedType(type!),
      needsValue: false,
    }));
  },

  // A query calls a CHAR a string, and a table's description cuts a long struct short.
  async readableColumns(database, table) {
    const columns = await relationColumns(database, qualified(table.catalog, table.schema, table.name));
    const { columns: described } = await describe(database, table);
    return columns.map((column) => {
      const [, typeName] = described.find(([name]) => name === column.name) ?? [];
      return typeName?.startsWith('char(') ? { ...column, type: describedType(typeName) } : column;
    });
  },

  async primaryKey(database, table) {
    const { details } = await describe(database, table);
    return keyInDefinitions(details.map(([, definition]) => definition ?? ''));
  },

  async relationKind(database, table) {
    const { columns, details } = await describe(database, table);
    if (columns.length === 0) return undefined;
    // Iceberg describes a view under a heading of its own.
    const isView = details.some(
      ([name, value]) => (name === 'Type' && value === 'VIEW') || name!.startsWith('# Detailed View'),
    );
    return isView ? 'view' : 'table';
  },

  // It looks first, because Unity Catalog asks for the right to create a schema even with IF NOT EXISTS.
  async ensureSchema(database, { catalog, schema }) {
    const found = await unlessAbsent(database, `DESCRIBE SCHEMA ${qualified(catalog, schema)}`);
    if (found.length === 0) await database.execute(`CREATE SCHEMA IF NOT EXISTS ${qualified(catalog, schema)}`);
  },

  isBeyondFormat: ({ message }) => OTHER_FORMAT.test(message),
};

/** A description lists the columns, and then sections that start with a blank line or a heading. */
async function describe(
  database: Database,
  { catalog, schema, name }: TableName,
): Promise<{ columns: TextRow[]; details: TextRow[] }> {
  const lines = await unlessAbsent(database, `DESCRIBE TABLE EXTENDED ${qualified(catalog, schema, name)}`);
  const end = lines.findIndex(([, type]) => !type);
  return end < 0 ? { columns: lines, details: [] } : { columns: lines.slice(0, end), details: lines.slice(end) };
}

function unlessAbsent(database: Database, sql: string): Promise<TextRow[]> {
  return allRows(database, sql).catch((error: unknown) => {
    if (isStatementError(error) && NOT_FOUND.test(error.message)) return [];
    throw error;
  });
}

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
