import { expect, it } from 'vitest';
import { EXPORT_COLUMNS } from '../../src/data/invalid-row.js';
import { parseDataType } from '../../src/data/type-names.js';
import { relationColumns } from '../../src/databases/database.js';
import { dialectFor } from '../../src/databases/registry.js';
import { readExportHistory } from '../../src/export/export-history.js';
import { openStore } from '../../src/export/open-store.js';
import {
  AWKWARD,
  exportRows,
  invalidRow,
  invalidRows,
  OPTIONS,
  sequence,
  startExport,
} from '../export/support/rows.js';
import { connected, createTables, nameIn, run, scratchSchema } from '../pushdown/support/source.js';
import { traitsOf } from './traits.js';

const NAME = 'ATA_INVALID_RECORDS_shop';
const TEXTS = 'explanation record_id table_path processing_id configuration_id rule_name attribute invalid_value';
const REQUIRED = [
  ...TEXTS.split(' ').map((name) => [name, 'text']),
  ['processing_time', 'timestamp'],
  ['score', 'bigint'],
];

const ofRun = (id, changes = {}) => invalidRows(1, { PROCESSING_ID: id, ...changes });
const typed = (types) => Object.entries(types).map(([name, type]) => ({ name, type: parseDataType(type) }));

/** `--export URL` and `--store URL`, when the records are in files. */
export function takesRowsFromOutside(name, url) {
  const dialect = dialectFor(name);
  const exported = (schema, columns) => run(url(), `select ${columns} from ${schema}."${NAME}" order by 1`);
  const runIds = async (schema, column = '"PROCESSING_ID"') => (await exported(schema, column)).flat();
  const columnsOf = (schema, table) =>
    connected(url(), (database) => relationColumns(database, `${schema}.${nameIn(dialect, table)}`));
  const open = () => openStore(url(), { escapeFormulas: true });

  it('creates the export table, and puts every value in it, over many statements', async () => {
    const schema = scratchSchema('created');
    const values = [
      ...AWKWARD,
      '=A1',
      ['$', '{x}'].join(''),
      "\\'; --?",
      ...sequence(300).map((n) => `${n}é`.repeat(1000)),
    ];
    await exportRows(
      url(),
      values.map((value, index) => invalidRow(index, { INVALID_VALUE: value })),
      { schema },
    );
    const rows = await exported(schema, '"RECORD_NUMBER", "INVALID_VALUE", "PROCESSING_TIME"');
    expect(rows.map(([, value]) => value)).toEqual(values);
    expect(rows[0][2]).toBe('2025-01-31 12:00:00.123+00:00');
    expect((await columnsOf(schema, NAME)).map((column) => column.name)).toEqual(
      EXPORT_COLUMNS.map((column) => column.name),
    );
  });

  it('has an export table after a run with no failures, and not after one that failed', async () => {
    const schema = scratchSchema('unfinished');
    const failing = await startExport(url(), { schema });
    failing.push(invalidRows(3000));
    failing.source.error(new Error('unreadable'));
    await failing.outcome;
    await expect(runIds(schema)).rejects.toThrow();
    await exportRows(url(), [], { schema });
    expect(await runIds(schema)).toEqual([]);
  });

  it("replaces only this configuration's rows of the tables tested", async () => {
    const schema = scratchSchema('replaced');
    const earlier = [
      ...ofRun('gone'),
      ...ofRun('gone', { TABLE_NAME: null, RULE_NAME: 'singular' }),
      ...ofRun('other configuration', { CONFIGURATION_ID: 'other' }),
      ...ofRun('other table', { TABLE_NAME: 'customers' }),
      ...ofRun('skipped', { TABLE_NAME: null, RULE_NAME: 'skipped' }),
    ];
    await exportRows(url(), earlier, { schema });
    await exportRows(url(), ofRun('new'), { schema, strategy: 'replace', rules: ['singular'] });
    expect(await runIds(schema)).toEqual(['new', 'other configuration', 'other table', 'skipped']);
  });

  it('keeps the last runs, which are its history', async () => {
    const schema = scratchSchema('kept');
    expect(await readExportHistory(url(), { ...OPTIONS, schema })).toEqual([]);
    const timeOf = (day) => new Date(Date.UTC(2025, 0, day, 0, 0, 0, 123));
    const on = (day, id, changes) => ofRun(id, { PROCESSING_TIME: timeOf(day), RULE_NAME: 'r', ...changes });
    await exportRows(url(), [...on(0, 'other', { CONFIGURATION_ID: 'other' }), ...on(1, 'c'), ...on(2, 'b')], {
      schema,
    });
    await exportRows(url(), on(3, 'a'), { schema, keep: 2 });
    expect(await runIds(schema)).toEqual(['a', 'b', 'other']);
    expect(await readExportHistory(url(), { ...OPTIONS, schema })).toEqual([
      { processingId: 'b', time: timeOf(2), rule: 'r', rows: 1 },
      { processingId: 'a', time: timeOf(3), rule: 'r', rows: 1 },
    ]);
  });

  it("writes a user's table by column name, from a run and from an endless stream", async () => {
    const schema = scratchSchema('own');
    const { json } = traitsOf(name);
    const columns = [['note', 'text'], ...REQUIRED, ['additional_attributes', { sql: json.type }]];
    await createTables(url(), schema, [{ name: NAME, columns, rows: [] }]);
    const changes = { SCORE: 5, ADDITIONAL_ATTRIBUTES: '{"a":"x"}', RULE_NAME: 'r' };
    await exportRows(url(), [...ofRun('gone', changes), ...ofRun('kept', { ...changes, RULE_NAME: 's' })], {
      schema,
      endless: true,
    });
    // It has no TABLE_NAME, so `replace` goes by rule.
    await exportRows(url(), ofRun('new', changes), { schema, strategy: 'replace', rules: ['r'] });
    expect(
      await exported(
        schema,
        `processing_id, note, record_id, score, processing_time, ${json.read('additional_attributes')}`,
      ),
    ).toEqual(['kept', 'new'].map((id) => [id, null, 'A1', '5', '2025-01-31 12:00:00.123', 'x']));
  });

  it('grows a stored table window by window, in rows, columns and types', async () => {
    const schema = scratchSchema('grown');
    const store = await open();
    const addWindow = (types, rows) => {
      store.table({ schema, table: 't' }, typed(types)).write(rows);
      return store.commitWindow();
    };
    await addWindow({ id: 'integer' }, [['1']]);
    await addWindow({ id: 'integer' }, []);
    await addWindow({ note: 'text', id: 'integer' }, [['new', '2']]);
    await addWindow({ id: 'integer' }, [['three']]);
    await store.abort();
    expect(await run(url(), `select * from ${schema}.t order by id`)).toEqual([
      ['1', null],
      ['2', 'new'],
      ['three', null],
    ]);
  });

  it('stores typed tables that hold every value exactly', async () => {
    const schema = scratchSchema('typed');
    const cases = [
      ['text', '=007', 'text'],
      ['tinyint', '-5', 'integer'],
      ['bigint', '9007199254740993', 'integer'],
      ['hugeint', '123456789012345678901234567890', expect.stringMatching(/decimal|integer/)],
      ['numeric(10,2)', '19.91', 'decimal'],
      ['numeric', '0.12345678901234567891', 'decimal'],
      ['double', '-Infinity', 'float'],
      ['boolean', 'false', 'boolean'],
      ['date', '2025-01-31', 'date'],
      ['time', '10:00:01.5', dialect.storedType({ kind: 'time' }) ? 'time' : 'text'],
      ['timestamp', '2025-01-31 10:00:00.000001', 'timestamp'],
      ['timestamptz', '2025-01-31 10:00:00+00:00', 'instant'],
      ['interval', '1 year 2 mons -3 days 04:05:06', dialect.storedType({ kind: 'interval' }) ? 'interval' : 'text'],
      ['integer', 'twelve', 'text'],
    ];
    const rows = [cases.map(([, value]) => value), cases.map(() => null), cases.map(() => null)];
    const store = await open();
    const table = store.table(
      { schema, table: 't' },
      cases.map(([type], at) => ({ name: `v${at}`, type: parseDataType(type) })),
    );
    table.write(rows);
    await store.commit();
    expect(table.location).toEqual({ kind: 'table', schema, table: 't' });
    expect(await run(url(), `select * from ${schema}.t order by v0 nulls last`)).toEqual(rows);
    expect((await columnsOf(schema, 't')).map(({ type }) => type.kind)).toEqual(cases.map(([, , kind]) => kind));
  });

  it('replaces stored tables and views at the commit, but not those that were discarded', async () => {
    const schema = scratchSchema('stored');
    await createTables(
      url(),
      schema,
      ['b', 'c'].map((table) => ({ name: table, columns: [['x', 'text']], rows: [['old']] })),
    );
    await run(url(), `create view ${schema}.a as select 'old' as x`);
    const store = await open();
    const columns = [...typed({ id: 'integer' }), ...typed({ id: 'text' })];
    store
      .table({ schema, table: 'a' }, columns)
      .write(sequence(3000).map((number) => [String(number), 'x'.repeat(500)]));
    store.table({ schema, table: 'b' }, columns);
    store.table({ schema, table: 'c' }, columns).discard();
    await store.whenReady();
    expect(await run(url(), `select x from ${schema}.a`)).toEqual([['old']]);
    await store.commit();
    const others = `(select count(id) from ${schema}.b), (select max(x) from ${schema}.c)`;
    expect(
      await run(
        url(),
        `select total, n, ${others} from (select sum(id) as total, count(id_2) as n from ${schema}.a) as a`,
      ),
    ).toEqual([['4501500', '3000', '0', 'old']]);
  });
}
