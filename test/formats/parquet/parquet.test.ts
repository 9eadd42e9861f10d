import { readFileSync, writeFileSync } from 'node:fs';
import { DuckDBInstance } from '@duckdb/node-api';
import { parquetMetadata } from 'hyparquet';
import { expect, it } from 'vitest';
import { readHybridRuns } from '../../../src/formats/parquet/hybrid-runs.js';
import { readTable, scratchFolder } from '../columnar/read-table.js';

const path = `${scratchFolder()}/t.parquet`;
const duckdb = await (await DuckDBInstance.create()).connect();
const write = (select, how = '') => duckdb.run(`copy (${select}) to '${path}' (format parquet ${how})`);

const ROWS = `select i as id, (i * 37 % 1000 / 100 - 5)::decimal(9,2) as d4, (i * -1234.5678)::decimal(18,4) as d8,
  (i * 1e13::hugeint - 2e16::hugeint)::decimal(38,10) as d16, case when i % 7 > 0 then 'é' || i end as name,
  ['a', 'b', null][i % 3 + 1] as status, md5(i::text)::uuid as uuid, i % 3 = 0 as flag, to_days(i::int + 2) as wait,
  timestamp '1969-12-25' + to_hours(i) as moment, case when i % 5 > 0 then range(i % 4) end as list
  from range(2100) t(i)`;

it.each([
  ['snappy', 'v1'],
  ['zstd', 'v2'],
  ['gzip', 'v1'],
  ['brotli', 'v2'],
  ['lz4_raw', 'v1'],
  ['uncompressed', 'v2'],
])('gives the text that DuckDB gives, with %s and %s encodings', async (codec, version) => {
  await write(ROWS, `, compression ${codec}, parquet_version ${version}, row_group_size 2048`);
  const expected = await duckdb.runAndReadAll(
    `select columns(*)::text from (select * replace (list::json as list) from '${path}')`,
  );
  expect((await readTable({ path })).cells).toEqual(expected.getColumnsObjectJson());
});

it('reads no column that is not needed', async () => {
  await write(ROWS);
  const bytes = readFileSync(path);
  const { data_page_offset: start } = parquetMetadata(new Uint8Array(bytes).buffer).row_groups[0].columns[4].meta_data;
  writeFileSync(path, bytes.fill(0xff, Number(start), Number(start) + 50));
  expect((await readTable({ path }, { names: ['id'], neededColumns: () => ['ID'] })).cells.id).toHaveLength(2100);
  expect((await readTable({ path }, { names: [], neededColumns: () => [] })).length).toBe(2100);
  await expect(readTable({ path })).rejects.toThrow("can't be read as Parquet");
});

it('reads a file with no rows', async () => {
  await write('select 1 as id limit 0');
  expect(await readTable({ path })).toMatchObject({ length: 0, input: { columns: [{ name: 'id' }] } });
});

it('refuses a VARIANT only when it is needed', async () => {
  await write('select 1 as id, 2::variant as extra');
  await expect(readTable({ path })).rejects.toThrow('"extra" holds a VARIANT');
  expect((await readTable({ path }, { names: ['id'], neededColumns: () => ['id'] })).cells.id).toEqual(['1']);
});

it('unpacks bits at every width', () => {
  for (let width = 1; width < 32; width++) {
    const values = Array.from({ length: 8 }, (_, index) => (2 ** width - 1 + index * 0x9e3779b1) % 2 ** width);
    const packed = values.reduceRight((bits, value) => (bits << BigInt(width)) | BigInt(value), 0n);
    const bytes = Array.from({ length: width }, (_, index) => Number((packed >> BigInt(index * 8)) & 255n));
    expect([...readHybridRuns(Uint8Array.of(3, ...bytes), width, 8)]).toEqual(values);
  }
});
