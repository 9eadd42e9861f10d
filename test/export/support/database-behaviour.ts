// What an export and a store must do, beyond the contract, in a database that has transactions.
import { describe, expect, test } from 'vitest';
import { EXPORT_COLUMNS } from '../../../src/data/invalid-row.js';
import { parseDataType } from '../../../src/data/type-names.js';
import { allRows } from '../../../src/databases/database.js';
import { connect } from '../../../src/databases/registry.js';
import { openExport } from '../../../src/export/open-export.js';
import { openStore } from '../../../src/export/open-store.js';
import { lastDurable, spawnExporter } from './child.js';
import { AWKWARD, exportRows, invalidRow, invalidRows, OPTIONS, sequence, startExport } from './rows.js';

export const TABLE = '"ATA_INVALID_RECORDS_shop"';
const REQUIRED = `explanation text, record_id text, table_path text, processing_time timestamp, processing_id text,
  configuration_id text, rule_name text, attribute text, invalid_value text, score integer`;

export async function sql(url: string, statement: string) {
  const database = await connect(url);
  return allRows(database, statement).finally(() => database.close());
}

export const column = async (url: string, statement: string) => (await sql(url, statement)).map(([cell]) => cell);
export const recordNumbers = async (url: string) =>
  (await column(url, `select "RECORD_NUMBER" from ${TABLE} order by 1`)).map(Number);
const runIds = (url: string) => column(url, `select "PROCESSING_ID" from ${TABLE} order by 1`);
const tableNames = (url: string) =>
  column(
    url,
    "select table_name from information_schema.tables where table_schema in ('public', 'main', 'audit') order by 1",
  );
const run = (id: string, changes = {}) => invalidRows(1, { PROCESSING_ID: id, ...changes });

export function describeDatabaseExport(newDatabase: () => Promise<string>) {
  describe('the export table', () => {
    test('is created with its name in its case, and holds every value', async () => {
      const url = await newDatabase();
      const values = [...AWKWARD, '=A1', 'nul\0here', 'half\ud800'];
      await exportRows(
        url,
        values.map((value, index) => invalidRow(index, { INVALID_VALUE: value })),
        { name: 'My "Shop"', schema: 'audit' },
      );
      const database = await connect(url);
      const table = 'audit."ATA_INVALID_RECORDS_My ""Shop"""';
      const rows = await allRows(
        database,
        `select "INVALID_VALUE", "PROCESSING_TIME" from ${table} order by "RECORD_NUMBER"`,
      );
      const { columns } = await database.query(`select * from ${table} where false`);
      await database.close();
      const nul = database.dialect.name === 'postgres' ? '␀' : '\0';
      expect(rows.map(([value]) => value)).toEqual([...AWKWARD, '=A1', `nul${nul}here`, 'half\uFFFD']);
      expect(rows[0][1]).toBe('2025-01-31 12:00:00.123+00:00');
      expect(columns.map(({ name }) => name)).toEqual(EXPORT_COLUMNS.map(({ name }) => name));
    });

    test.each([false, true])("a user's table is written by column name (endless: %s)", async (endless) => {
      const url = await newDatabase();
      const json = url.startsWith('duckdb') ? 'json' : 'jsonb';
      await sql(
        url,
        `create table ${TABLE} (note text, state text not null default 'new', ${REQUIRED}, additional_attributes ${json})`,
      );
      await exportRows(url, run('a', { SCORE: 5, ADDITIONAL_ATTRIBUTES: JSON.stringify({ a: 'x\0\\u0000' }) }), {
        endless,
      });
      const columns = "note, state, record_id, score, processing_time, additional_attributes ->> 'a'";
      expect(await sql(url, `select ${columns} from ${TABLE}`)).toEqual([
        [null, 'new', 'A1', '5', '2025-01-31 12:00:00.123', 'x␀\\u0000'],
      ]);
    });

    test("all that is wrong with a user's table is refused at once", async () => {
      const url = await newDatabase();
      await sql(
        url,
        `create table ${TABLE} (${REQUIRED.replace('record_id text', 'record_id integer')}, owner text not null)`,
      );
      await expect(openExport(url, OPTIONS)).rejects.toThrow(
        /record_id is integer, not text; it lacks the column ADDITIONAL_ATTRIBUTES; its extra column owner needs a value/i,
      );
    });

    test('a row that the table refuses publishes nothing, and removes nothing', async () => {
      const url = await newDatabase();
      await sql(url, `create table ${TABLE} (${REQUIRED}, additional_attributes text, check (score < 10))`);
      await exportRows(url, run('earlier'));
      const rows = [...invalidRows(3000), ...run('a', { SCORE: 10 })];
      await expect(exportRows(url, rows, { strategy: 'replace' })).rejects.toThrow(
        /Can't write ATA_INVALID_RECORDS_shop in .*check/is,
      );
      expect(await column(url, `select processing_id from ${TABLE}`)).toEqual(['earlier']);
    });

    test('writers that start together, in this process and others, lose nothing', async () => {
      const url = await newDatabase();
      const children = ['a', 'b'].map((id) => spawnExporter({ destination: url, rows: 1500, id }).ended);
      await Promise.all(
        ['c', 'd', 'e'].map((id) => exportRows(url, invalidRows(1500, { PROCESSING_ID: id }), { endless: id === 'e' })),
      );
      expect(await Promise.all(children)).toEqual([
        { status: 0, stderr: '' },
        { status: 0, stderr: '' },
      ]);
      const counts = `select count(*), count(distinct "PROCESSING_ID" || "RECORD_ID") from ${TABLE}`;
      expect(await sql(url, counts)).toEqual([['7500', '7500']]);
    });

    test('of several runs that replace at once, one remains', async () => {
      const url = await newDatabase();
      await Promise.all([...'abc'].map((id) => exportRows(url, run(id), { strategy: 'replace' })));
      expect(await runIds(url)).toHaveLength(1);
    });

    test('a killed run publishes nothing, and removes nothing', async () => {
      const url = await newDatabase();
      await exportRows(url, run('earlier'));
      const options = { strategy: 'replace', bufferBytes: 2 ** 20 };
      await spawnExporter({ destination: url, rows: 5000, stall: true, options }).killAfter('stalled');
      expect(await runIds(url)).toEqual(['earlier']);
    });

    test('what an endless stream called durable survives SIGKILL, once', async () => {
      const url = await newDatabase();
      const { stderr } = await spawnExporter({ destination: url, rows: 1e9, options: { endless: true } }).killAfter(
        'durable 2000',
      );
      const numbers = await recordNumbers(url);
      expect(numbers.length).toBeGreaterThanOrEqual(lastDurable(stderr));
      expect(numbers).toEqual(sequence(numbers.length));
    });
  });
}

export function describeDatabaseStore(newDatabase: () => Promise<string>) {
  const target = (table: string) => ({ schema: 'audit', table });
  const typed = (types: Record<string, string>) =>
    Object.entries(types).map(([name, type]) => ({ name, type: parseDataType(type)! }));
  const open = (url: string) => openStore(url, { escapeFormulas: true });

  describe('stored failures', () => {
    test('leave nothing when aborted, and share a database with the export', async () => {
      const url = await newDatabase();
      const [aborted, store, exporting] = [await open(url), await open(url), await startExport(url)];
      aborted.table(target('aborted'), typed({ id: 'text' })).write([['1']]);
      store.table(target('kept'), typed({ id: 'text' })).write([['1']]);
      exporting.push(invalidRows(2));
      await Promise.all([aborted.abort(), store.commit(), exporting.finish()]);
      expect(await tableNames(url)).toEqual(['ATA_INVALID_RECORDS_shop', 'kept']);
      expect(await recordNumbers(url)).toEqual([1, 2]);
    });
  });
}
