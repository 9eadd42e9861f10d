import { INTEGER } from '../../data/data-type.js';
import { parseDataType } from '../../data/type-names.js';
import { qualify, qualifySchema } from '../../sql/qualify.js';
import { currentPlace, type Database, type DatabaseCatalog, isStatementError, type TableName } from '../database.js';
import { snowflake } from './dialect.js';

const LONGEST_NAME = 255;
/** Snowflake does not say whether a thing is absent or hidden from the role. */
const NOT_FOUND = /does not exist/;

type Described = Readonly<Record<string, string | null>>;

/** SHOW and DESCRIBE are much quicker than the information schema, and need no running warehouse. */
export const snowflakeCatalog: DatabaseCatalog = {
  isCaseSensitive: true,

  current: (database) => currentPlace(database, 'SELECT CURRENT_DATABASE(), CURRENT_SCHEMA()'),

  async describeTable(database, table) {
    return (await describe(database, table)).map((column) => {
      const sqlType = column.type!.replace(/ COLLATE .*/, '');
      const needsValue = column['null?'] === 'N' && column.default === null && column.kind === 'COLUMN';
      const type = /^NUMBER\(38, ?0\)$/.test(sqlType) ? INTEGER : parseDataType(sqlType);
      return { name: column.name!, sqlType, type, needsValue };
    });
  },

  async primaryKey(database, table, sql) {
    const key = (await describe(database, table)).filter((column) => column['primary key'] === 'Y');
    if (key.length < 2) return key.map(({ name }) => name!);
    const parts = await listed(database, `SHOW PRIMARY KEYS IN TABLE ${sql}`);
    return parts.sort((a, b) => Number(a.key_sequence) - Number(b.key_sequence)).map((part) => part.column_name!);
  },

  async relationKind(database, table) {
    const found = await named(database, 'OBJECTS', table.name, `SCHEMA ${qualifySchema(table, snowflake)}`);
    return found && (found.kind === 'VIEW' ? 'view' : 'table');
  },

  async ensureSchema(database, place) {
    if (await named(database, 'SCHEMAS', place.schema, `DATABASE ${snowflake.quote(place.catalog)}`)) return;
    await database.execute(`CREATE SCHEMA IF NOT EXISTS ${qualifySchema(place, snowflake)}`);
  },

  nameProblem: (name) =>
    [...name].length > LONGEST_NAME ? `is longer than Snowflake's limit of ${LONGEST_NAME} characters` : undefined,
};

function describe(database: Database, table: TableName): Promise<Described[]> {
  return listed(database, `DESCRIBE TABLE ${qualify(table, table.name, snowflake)}`);
}

/** A name is listed before all the others that start with it. */
async function named(database: Database, things: string, name: string, within: string): Promise<Described | undefined> {
  const [first] = await listed(database, `SHOW ${things} IN ${within} STARTS WITH ${snowflake.text(name)} LIMIT 1`);
  return first?.name === name ? first : undefined;
}

/** The rows by their columns' names, since Snowflake adds columns over time. Empty if the subject is not there. */
async function listed(database: Database, sql: string): Promise<Described[]> {
  const found: Described[] = [];
  try {
    const { columns, rows } = await database.query(sql);
    for await (const chunk of rows)
      for (const row of chunk) found.push(Object.fromEntries(columns.map(({ name }, index) => [name, row[index]!])));
  } catch (error) {
    if (!isStatementError(error) || !NOT_FOUND.test(error.message)) throw error;
  }
  return found;
}
