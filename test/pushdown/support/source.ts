import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll } from 'vitest';
import { parseDataType } from '../../../src/data/type-names.js';
import { allRows } from '../../../src/databases/database.js';
import { connect, dialectFor } from '../../../src/databases/registry.js';

/** A folder that is removed after the file's tests. Call it while they are being collected. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'rowgate-pushdown-'));
  afterAll(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** A connection is held only for the work, since a DuckDB file takes one process at a time. */
export async function connected(url, work) {
  const database = await connect(url);
  const dialect = dialectFor(database.dialect.name);
  try {
    for (const setting of dialect.preamble) await database.execute(setting);
    return await work(database, dialect);
  } finally {
    await database.close();
  }
}

/** Runs statements in which "names" are quoted for the engine, and returns the last one's rows if it is a query. */
export function run(url, ...statements) {
  return connected(url, async (database, dialect) => {
    let rows = [];
    for (const statement of statements) {
      const sql = statement.replaceAll(/'(?:[^']|'')*'|"((?:[^"]|"")*)"/g, (whole, name) =>
        name === undefined ? whole : dialect.quote(name.replaceAll('""', '"')),
      );
      if (/^(select|show)/i.test(sql)) rows = await allRows(database, sql);
      else await database.execute(sql);
    }
    return rows;
  });
}

/** Each table is `{ name, columns: [[name, type]], rows, key }`, with its cells as text. Spark keeps no key. */
export function createTables(url, schema, tables) {
  return connected(url, async (database, dialect) => {
    await database.execute(`create schema if not exists ${dialect.quote(schema)}`);
    for (const { name, columns, rows, key = [] } of tables) {
      const table = `${dialect.quote(schema)}.${dialect.quote(name)}`;
      const types = columns.map(([, type]) => dialect.typeName(typeof type === 'string' ? parseDataType(type) : type));
      const definitions = columns.map(([column], place) => `${dialect.quote(column)} ${types[place]}`);
      if (key.length > 0 && database.dialect.name !== 'spark')
        definitions.push(`primary key (${key.map(dialect.quote)})`);
      await database.execute(`create table ${table} (${definitions})`);
      const cell = (text, place) => `cast(${text === null ? 'null' : dialect.text(`${text}`)} as ${types[place]})`;
      if (rows.length > 0)
        await database.execute(`insert into ${table} values ${rows.map((row) => `(${row.map(cell)})`)}`);
    }
  });
}
