import { randomBytes } from 'node:crypto';
import { appendFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll } from 'vitest';
import { parseDataType } from '../../../src/data/type-names.js';
import { allRows, applySettings } from '../../../src/databases/database.js';
import { connect } from '../../../src/databases/registry.js';
import { traitsOf } from '../../contract/traits.js';

const PREFIX = `rowgate_${randomBytes(4).toString('hex')}_`;
/** `npm run test:warehouse` has the schemas noted in a file, so that it can drop them after an interrupted run. */
const NOTED = process.env.ROWGATE_SCRATCH_SCHEMAS;
const schemas = new Set(NOTED && readFileSync(NOTED, 'utf8').split('\n').filter(Boolean));

/** The name of a schema that no other run uses, and that `dropScratchSchemas` drops. */
export function scratchSchema(name) {
  const schema = name.startsWith(PREFIX) ? name : PREFIX + name;
  if (NOTED && !schemas.has(schema)) appendFileSync(NOTED, `${schema}\n`);
  schemas.add(schema);
  return schema;
}

/** The scratch schema in which the tests of another one store their failures. */
export const auditOf = (schema) => scratchSchema(`${schema}_dbt_test__audit`);

export async function dropScratchSchemas(url) {
  await run(url, ...[...schemas].reverse().map((schema) => `drop schema if exists "${schema}" cascade`));
  schemas.clear();
  if (NOTED) writeFileSync(NOTED, '');
}

/** A folder that is removed after the file's tests. Call it while they are being collected. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'rowgate-pushdown-'));
  afterAll(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** A connection is held only for the work, since a DuckDB file takes one process at a time. */
export async function connected(url, work, options) {
  const database = await connect(url, options);
  try {
    await applySettings(database);
    return await work(database, database.dialect);
  } finally {
    await database.close();
  }
}

/** A name in SQL, in the letter case that dbt would give it. */
export const nameIn = (dialect, name) => dialect.quote(dialect.storedName(name));

/** Runs statements in which "names" are quoted for the engine, and returns the last one's rows if it is a query. */
export function run(url, ...statements) {
  return connected(url, async (database, dialect) => {
    let rows = [];
    for (const statement of statements) {
      const sql = statement.replaceAll(/'(?:[^']|'')*'|"((?:[^"]|"")*)"/g, (whole, name) =>
        name === undefined ? whole : nameIn(dialect, name.replaceAll('""', '"')),
      );
      if (/^(select|show)/i.test(sql)) rows = await allRows(database, sql);
      else await database.execute(sql);
    }
    return rows;
  });
}

/** Each table is `{ name, columns: [[name, type]], rows, key }`, with its cells as text. A type may be `{ sql }`. */
export function createTables(url, schema, tables) {
  return connected(url, async (database, dialect) => {
    await database.execute(`create schema if not exists ${nameIn(dialect, schema)}`);
    for (const { name, columns, rows, key = [] } of tables) {
      const table = `${nameIn(dialect, schema)}.${nameIn(dialect, name)}`;
      const parsed = columns.map(([, type]) => (typeof type === 'string' ? parseDataType(type) : type));
      const types = parsed.map((type) => type.sql ?? dialect.storedType(type) ?? dialect.typeName(type));
      const { primaryKey, columnType } = traitsOf(dialect.name);
      const definitions = columns.map(
        ([column], place) => `${nameIn(dialect, column)} ${columnType(parsed[place]) ?? types[place]}`,
      );
      if (key.length > 0 && primaryKey) definitions.push(primaryKey(key.map((column) => nameIn(dialect, column))));
      await database.execute(`create table ${table} (${definitions}) ${dialect.storedTableClause ?? ''}`);
      const cell = (text, place) => `cast(${text === null ? 'null' : dialect.text(`${text}`)} as ${types[place]})`;
      if (rows.length > 0)
        await database.execute(`insert into ${table} values ${rows.map((row) => `(${row.map(cell)})`)}`);
    }
  });
}
