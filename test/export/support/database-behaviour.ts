// What an export and a store must do in every database. Each engine's test file runs it.
import { describe, expect, test } from 'vitest';
import { EXPORT_COLUMNS } from '../../../src/data/invalid-row.js';
import { parseDataType } from '../../../src/data/type-names.js';
import { allRows } from '../../../src/databases/database.js';
import { connect } from '../../../src/databases/registry.js';
import { readExportHistory } from '../../../src/export/export-history.js';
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

    test('exists after a run with no failures, and not after one that failed', async () => {
      const url = await newDatabase();
      const failing = await startExport(url);
      failing.push(invalidRows(3000));
      failing.source.error(new Error('unreadable'));
      await failing.outcome;
      expect(await tableNames(url)).toEqual([]);
      await exportRows(url, []);
      expect(await runIds(url)).toEqual([]);
    });

    test("replace removes only this configuration's rows of the tables tested", async () => {
      const url = await newDatabase();
      await exportRows(url, [
        ...run('gone'),
        ...run('gone', { TABLE_NAME: null, RULE_NAME: 'singular' }),
        ...run('other configuration', { CONFIGURATION_ID: 'other' }),
        ...run('other table', { TABLE_NAME: 'customers' }),
        ...run('skipped', { TABLE_NAME: null, RULE_NAME: 'skipped' }),
      ]);
      await exportRows(url, run('new'), { strategy: 'replace', rules: ['singular'] });
      expect(await runIds(url)).toEqual(['new', 'other configuration', 'other table', 'skipped']);
    });

    test('keep leaves the last runs, which are its history', async () => {
      const url = await newDatabase();
      expect(await readExportHistory(url, OPTIONS)).toEqual([]);
      const timeOf = (day: number) => new Date(Date.UTC(2025, 0, day, 0, 0, 0, 123));
      await exportRows(url, run('other', { CONFIGURATION_ID: 'other', PROCESSING_TIME: timeOf(0) }));
      for (const [day, id] of ['c', 'b', 'a'].entries()) {
        await exportRows(url, run(id, { PROCESSING_TIME: timeOf(day + 1), RULE_NAME: 'r' }), { keep: 2 });
      }
      expect(await runIds(url)).toEqual(['a', 'b', 'other']);
      expect(await readExportHistory(url, OPTIONS)).toEqual([
        { processingId: 'b', time: timeOf(2), rule: 'r', rows: 1 },
        { processingId: 'a', time: timeOf(3), rule: 'r', rows: 1 },
      ]);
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

    test("replace goes by rule in a user's table that has no TABLE_NAME", async () => {
      const url = await newDatabase();
      await sql(url, `create table ${TABLE} (${REQUIRED}, additional_attributes text)`);
      await exportRows(url, [...run('gone', { RULE_NAME: 'r' }), ...run('kept', { RULE_NAME: 's' })]);
      await exportRows(url, [], { strategy: 'replace', rules: ['r'] });
      expect(await column(url, `select processing_id from ${TABLE}`)).toEqual(['kept']);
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
    test('grow window by window, in rows, columns and types', async () => {
      const url = await newDatabase();
      const store = await open(url);
      const addWindow = (types: Record<string, string>, rows: string[][]) => {
        store.table(target('t'), typed(types)).write(rows);
        return store.commitWindow();
      };
      await addWindow({ id: 'integer' }, [['1']]);
      await addWindow({ id: 'integer' }, []);
      await addWindow({ note: 'text', id: 'integer' }, [['new', '2']]);
      await addWindow({ id: 'integer' }, [['three']]);
      await store.abort();
      expect(await sql(url, 'select * from audit.t order by id')).toEqual([
        ['1', null],
        ['2', 'new'],
        ['three', null],
      ]);
    });

    test('are typed tables that hold every value exactly', async () => {
      const url = await newDatabase();
      const cases = [
        ['text', '=007', 'text'],
        ['tinyint', '-5', 'integer'],
        ['bigint', '9007199254740993', 'integer'],
        ['hugeint', '123456789012345678901234567890', 'decimal'],
        ['numeric(10,2)', '19.90', 'decimal'],
        ['numeric', '0.12345678901234567890', 'decimal'],
        ['double', '-Infinity', 'float'],
        ['boolean', 'false', 'boolean'],
        ['date', '2025-01-31', 'date'],
        ['time', '10:00:01.5', 'time'],
        ['timestamp', '2025-01-31 10:00:00.000001', 'timestamp'],
        ['timestamptz', '2025-01-31 10:00:00+00:00', 'instant'],
        ['interval', '1 year 2 mons -3 days 04:05:06', 'interval'],
        ['integer', 'twelve', 'text'],
      ];
      const store = await open(url);
      const table = store.table(
        target('t'),
        cases.map(([type]) => ({ name: type, type: parseDataType(type)! })),
      );
      table.write([cases.map(([, value]) => value), cases.map(() => null)]);
      await store.commit();
      expect(table.location).toEqual({ kind: 'table', ...target('t') });
      expect(await sql(url, 'select * from audit.t')).toEqual([cases.map(([, value]) => value), cases.map(() => null)]);
      const database = await connect(url);
      const { columns } = await database.query('select * from audit.t where false');
      await database.close();
      expect(columns.map(({ type }) => type.kind)).toEqual(cases.map(([, , kind]) => kind));
    });

    test('replace tables and views at the commit, but not those that were discarded', async () => {
      const url = await newDatabase();
      await sql(url, 'create schema audit');
      await sql(url, "create view audit.a as select 'old' as x");
      for (const name of ['b', 'c']) await sql(url, `create table audit.${name} as select 'old' as x`);
      const store = await open(url);
      const columns = [...typed({ id: 'integer' }), ...typed({ id: 'text' })];
      store.table(target('a'), columns).write(sequence(3000).map((number) => [String(number), 'x'.repeat(500)]));
      store.table(target('b'), columns);
      store.table(target('c'), columns).discard();
      await store.whenReady();
      expect(await column(url, 'select x from audit.a')).toEqual(['old']);
      await store.commit();
      expect(await sql(url, 'select sum(id), count(id_2) from audit.a')).toEqual([['4501500', '3000']]);
      expect(await sql(url, 'select * from audit.b')).toEqual([]);
      expect(await column(url, 'select x from audit.c')).toEqual(['old']);
      expect(await tableNames(url)).toEqual(['a', 'b', 'c']);
    });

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
