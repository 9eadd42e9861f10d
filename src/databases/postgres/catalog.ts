import { calledNames } from '../../sql/only-reads.js';
import type { DatabaseCatalog } from '../database.js';
import { allRows, catalogColumns, currentPlace, quoteName, quoteText, tableType } from '../database.js';

const MAX_NAME_BYTES = 63;
/** These are volatile only because their result changes. */
const HARMLESS_FUNCTIONS =
  /^(?:random\w*|clock_timestamp|timeofday|gen_random_uuid|uuidv\d|uuid_generate_v\w+|pg_\w+_size|system|bernoulli)$/;

export const postgresCatalog: DatabaseCatalog = {
  isCaseSensitive: true,

  current: (database) => currentPlace(database, "select current_database(), coalesce(current_schema(), 'public')"),

  describeTable: (database, { schema, name }) =>
    catalogColumns(
      database,
      `select attname, format_type(atttypid, atttypmod), attnotnull and not atthasdef and attidentity = ''
       from pg_attribute join pg_class on pg_class.oid = attrelid join pg_namespace on pg_namespace.oid = relnamespace
       where nspname = ${quoteText(schema)} and relname = ${quoteText(name)}
         and attnum > 0 and not attisdropped order by attnum`,
    ),

  async primaryKey(database, _, sql) {
    const rows = await allRows(
      database,
      `SELECT attname FROM pg_constraint CROSS JOIN unnest(conkey) WITH ORDINALITY AS part(number, place)
       JOIN pg_attribute ON attrelid = conrelid AND attnum = part.number
       WHERE contype = 'p' AND conrelid = CAST(${database.dialect.text(sql)} AS regclass) ORDER BY place`,
    );
    return rows.map(([column]) => column!);
  },

  // It looks first, because even `if not exists` needs the right to create a schema.
  async ensureSchema(database, { schema }) {
    const found = await allRows(database, `select 1 from pg_namespace where nspname = ${quoteText(schema)}`);
    if (found.length === 0) await database.execute(`create schema ${quoteName(schema)}`);
  },

  relationKind: (database, table) =>
    tableType(
      database,
      `select table_type from information_schema.tables where table_catalog = ${quoteText(table.catalog)}
       and table_schema = ${quoteText(table.schema)} and table_name = ${quoteText(table.name)}`,
    ),

  // Only a volatile function can write. A read-only session stops one that is written in SQL, but not one in C.
  async unsafeUse(database, sql, canWrite) {
    const names = [...calledNames(sql, database.dialect)].filter((name) => !HARMLESS_FUNCTIONS.test(name));
    if (names.length === 0) return undefined;
    const [found] = await allRows(
      database,
      `select proname, lanpltrusted from pg_proc join pg_language on pg_language.oid = prolang
       where provolatile = 'v' and lower(proname) in (${names.map(quoteText).join(', ')})
         and (${canWrite} or not lanpltrusted) order by 2, 1 limit 1`,
    );
    if (found === undefined) return undefined;
    return `the volatile function ${found[0]}()${found[1] === 'true' ? ', unless it is declared STABLE,' : ''}`;
  },

  // PostgreSQL silently cuts a long name, so two tables could end up with the same one.
  nameProblem(name) {
    const bytes = Buffer.byteLength(name);
    if (bytes <= MAX_NAME_BYTES) return undefined;
    return `is too long for PostgreSQL: ${bytes} bytes, where it allows ${MAX_NAME_BYTES}`;
  },
};
