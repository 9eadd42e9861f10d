import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { DuckDBInstance } from '@duckdb/node-api';
import { expect, it } from 'vitest';
import { valueKey } from '../../../src/data/compare-values.js';
import { readValue } from '../../../src/data/read-value.js';
import { objectBatch } from '../../../src/formats/objects/object-batch.js';
import { inline, workbook } from '../xlsx/workbook.js';
import { cellsOf, piped, readTable, scratchFolder, visitBatches } from './read-table.js';

const folder = scratchFolder();
const duckdb = await (await DuckDBInstance.create()).connect();
const query = async (sql) => (await duckdb.runAndReadAll(sql)).getRowsJson();

it('gives the same values for the same data in every format', async () => {
  const path = join(import.meta.dirname, 'fixtures', 'lz4.arrow');
  const names = ['long', 'price', 'double', 'flag', 'day', 'status'];
  const { cells, input } = await readTable({ path }, { names });
  const values = (table) =>
    names.map((name) => {
      const { type } = input.columns.find((column) => column.name === name);
      return table[name].map((text) => text && valueKey(readValue(text, type, { timezone: 'UTC' })));
    });

  await query(`create table t (long bigint, price decimal(9,2), double double, flag boolean, day date, status text);
    insert into t values (9007199254740993, 12.5, 19.99, true, '2031-01-01', 'placed'),
      (null, null, null, null, null, null), (-5, -0.07, 1e-7, false, '1969-12-31', 'placed')`);
  for (const [file, how] of Object.entries({ csv: 'csv', jsonl: 'json', json: 'json, array', parquet: 'parquet' })) {
    await query(`copy t to '${folder}/t.${file}' (format ${how})`);
    expect(values((await readTable({ path: `${folder}/t.${file}` }, { names })).cells), file).toEqual(values(cells));
  }

  const records = [
    { long: 9007199254740993n, price: 12.5, double: 19.99, flag: true, day: '2031-01-01', status: 'placed' },
    {},
    { long: -5, price: -0.07, double: 1e-7, flag: false, day: '1969-12-31', status: 'placed' },
  ];
  const batch = objectBatch(records, { timezone: 'UTC' });
  expect(values(Object.fromEntries(names.map((name) => [name, cellsOf(batch, name)])))).toEqual(values(cells));

  const row = (numbers, flag, day) =>
    `${numbers.map((number) => `<c><v>${number}</v></c>`).join('')}<c t="b"><v>${flag}</v></c><c s="1"><v>${day}</v></c>${inline('placed')}`;
  const rows = [
    names.map(inline).join(''),
    row(['9007199254740993', '12.5', '19.989999999999998'], 1, 47849),
    '',
    row(['-5', '-7.0000000000000007E-2', '9.9999999999999995E-8'], 0, 25568),
  ];
  expect(values((await readTable(piped(workbook({ rows }), 't.xlsx'))).cells)).toEqual(values(cells));
});

it.each([
  ['flights-3m.parquet', 'delay', ['date', 'origin']],
  ['movies.json', 'US Gross', ['Title', 'IMDB Rating', 'Director', 'US DVD Sales']],
])("gives DuckDB's counts for %s", async (file, summed, counted) => {
  const path = `node_modules/vega-datasets/data/${file}`;
  const counts = new Array(counted.length + 2).fill(0);
  await visitBatches({ path }, { neededColumns: () => [summed, ...counted] }, (batch) => {
    counts[0] += batch.length;
    for (const value of batch.column(summed).numbers({ kind: 'scaled', scale: 0 }).values) counts[1] += value || 0;
    counted.forEach((name, index) => {
      const column = batch.column(name);
      const present =
        name === 'date'
          ? column.numbers({ kind: 'timestamp' }).values.filter(Number.isFinite)
          : column.spans().starts.filter((start) => start >= 0);
      counts[index + 2] += present.length;
    });
  });
  const figures = ['count(*)', `sum("${summed}")`, ...counted.map((name) => `count("${name}")`)];
  expect([counts.map(String)]).toEqual(await query(`select ${figures} from '${path}'`));
});

it('reads an Arrow file from another writer', async () => {
  const { tableFromIPC } = await import('apache-arrow');
  const path = 'node_modules/vega-datasets/data/flights-200k.arrow';
  const times = [];
  await visitBatches({ path }, {}, (batch) => times.push(...batch.column('time').numbers({ kind: 'float' }).values));
  expect(Buffer.from(new Float32Array(times).buffer).equals(bytesOf(tableFromIPC(readFileSync(path))))).toBe(true);
});

function bytesOf(table) {
  return Buffer.from(table.getChild('time').toArray().slice().buffer);
}
