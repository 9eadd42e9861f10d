import { readFileSync, writeFileSync } from 'node:fs';
import { DuckDBInstance } from '@duckdb/node-api';
import fc from 'fast-check';
import { parquetMetadata } from 'hyparquet';
import { parquetWriteBuffer } from 'hyparquet-writer';
import { expect, it } from 'vitest';
import { DEFAULT_LIMITS } from '../../../src/data/reading-options.js';
import { openInput } from '../../../src/formats/open-input.js';
import { readHybridRuns } from '../../../src/formats/parquet/hybrid-runs.js';
import { createDecoder } from '../../../src/formats/registry.js';
import { readTable, scratchFolder, visitBatches } from '../columnar/read-table.js';

const path = `${scratchFolder()}/t.parquet`;
const duckdb = await (await DuckDBInstance.create()).connect();
const write = (select, how = '') => duckdb.run(`copy (${select}) to '${path}' (format parquet ${how})`);
const textsOf = (columns) =>
  Object.fromEntries(columns.map(({ name, data }) => [name, data.map((cell) => (cell === null ? null : `${cell}`))]));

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

it('makes larger batches for as long as the run allows them', async () => {
  await write('from range(40960)', ', row_group_size 20480');
  const lengths = [];
  const { content, close } = await openInput({ path }, { reading: {}, declaredColumns: [], limits: DEFAULT_LIMITS });
  const decoder = await createDecoder(content.decoder);
  for (const block of content.blocks)
    for (const { length } of decoder.batches(block)) decoder.allowRecords(lengths.push(length) < 2 ? 30_000 : 256);
  await close();
  expect(lengths).toEqual([6827, 13_653, 6827, 6827, 6826]);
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

it('reads the extremes of every number as its text says', async () => {
  await write(`select * from (values
    (-9223372036854775808, 18446744073709551615::ubigint, -99999999999999999999.999::decimal(23,3), 1e-30::float, 0.1::double,
      timestamp_ns '1677-09-22 00:00:00.000001', -0.000000000000000001::decimal(18,18), 4294967295::uinteger),
    (-9223372036854775807, 9223372036854775808, 9223372036854775.808, 16777217, -0.0, '2262-04-11 23:47:16.854775', 0, 0),
    (9223372036854775807, 9007199254740992, -9007199254740.992, 19.99, 1e300, '1970-01-01 00:00:00.000000001', 0.5, 1),
    (9007199254740991, 2251799813685248, -0.001, 'inf', 9007199254740992, null, null, null),
    (-2251799813685249, 0, 1.000, -0.5, 'nan', '1969-12-31 23:59:59', 0.25, 2147483648)) t(a, b, c, d, e, f, g, h)`);
  const expected = await duckdb.runAndReadAll(`select a::text a, b::text b, c::text c, h::text h from '${path}'`);
  for (const blockBytes of [1, undefined])
    expect((await readTable({ path }, { blockBytes })).cells).toMatchObject(expected.getColumnsObjectJson());
});

it.each(['SNAPPY', 'UNCOMPRESSED'])('lines up small %s pages that end at different rows', async (codec) => {
  const column = (name, type, cell) => ({ name, type, data: Array.from({ length: 700 }, (_, row) => cell(row)) });
  const columnData = [
    column('id', 'INT64', (row) => BigInt(row * 7919 - 5000)),
    column('rare', 'INT32', (row) => (row % 97 === 0 ? row : null)),
    column('kind', 'STRING', (row) => (row % 5 === 0 ? null : `kind ${row % 3}`)),
    column('note', 'STRING', (row) => (row % 11 === 0 ? null : 'é'.repeat(row % 40) + row)),
    column('flag', 'BOOLEAN', (row) => (row % 4 === 0 ? null : row % 3 === 0)),
  ];
  writeFileSync(path, new Uint8Array(parquetWriteBuffer({ columnData, codec, pageSize: 300, rowGroupSize: 333 })));
  expect((await readTable({ path })).cells).toEqual(textsOf(columnData));
});

it('reads deltas of every width, and text that shares prefixes', async () => {
  const cells = (arbitrary) => fc.sample(fc.option(arbitrary), { seed: 1, numRuns: 600 });
  const column = (name, type, encoding, data) => ({ name, type, encoding, data });
  const texts = cells(fc.string({ unit: fc.constantFrom('a', 'é', 'a long and common part') })).sort();
  const columnData = [
    ...[1, 13, 31, 57, 61, 63].map((bits) =>
      column(`long${bits}`, 'INT64', 'DELTA_BINARY_PACKED', cells(fc.bigInt(0n, 2n ** BigInt(bits) - 1n))),
    ),
    column('int', 'INT32', 'DELTA_BINARY_PACKED', cells(fc.integer({ min: -1e9, max: 1e9 }))),
    column('lengths', 'STRING', 'DELTA_LENGTH_BYTE_ARRAY', texts),
    column('prefixes', 'STRING', 'DELTA_BYTE_ARRAY', texts),
  ];
  writeFileSync(path, new Uint8Array(parquetWriteBuffer({ columnData, rowGroupSize: 599 })));
  expect((await readTable({ path })).cells).toEqual(textsOf(columnData));
});

it('reads a table too wide for a page of each column to lie in the heap', async () => {
  const columns = Array.from({ length: 2200 }, (_, at) => (at % 2 ? `nullif(i, 1) + ${at} c${at}` : `'é' || i c${at}`));
  await write(`select ${columns} from range(3) t(i)`);
  const { cells } = await readTable({ path }, { names: ['c0', 'c2198', 'c2199'], limits: { columns: 2200 } });
  expect(cells).toEqual({ c0: ['é0', 'é1', 'é2'], c2198: ['é0', 'é1', 'é2'], c2199: ['2199', null, '2201'] });
});

it.each(['', ', compression uncompressed, parquet_version v2'])('reads or refuses damaged pages%s', async (how) => {
  await write(`select * exclude (list, wait, uuid) from (${ROWS}) limit 300`, how);
  const bytes = readFileSync(path);
  const pageBytes = bytes.length - bytes.readUInt32LE(bytes.length - 8) - 12;
  const damage = fc.tuple(fc.noBias(fc.nat(pageBytes - 1)), fc.integer({ min: 1, max: 255 }));
  let refused = 0;
  for (const [at, flip] of fc.sample(damage, { seed: 1, numRuns: 200 })) {
    const damaged = Buffer.from(bytes);
    damaged[4 + at] ^= flip;
    writeFileSync(path, damaged);
    await visitBatches({ path }, { format: 'parquet' }, (batch) => {
      for (const name of batch.columnNames()) batch.column(name).spans();
    }).catch((error) => {
      expect(error.message).toMatch(/can't be read as Parquet: (?!.*memory access)/);
      refused++;
    });
  }
  expect(refused).toBeGreaterThan(0);
});
