import { readFileSync, writeFileSync } from 'node:fs';
import { DuckDBInstance } from '@duckdb/node-api';
import fc from 'fast-check';
import { parquetWriteBuffer } from 'hyparquet-writer';
import { expect, it, vi } from 'vitest';
import { StoredPage } from '../../../src/formats/parquet/page-stream.js';
import { scratchFolder, visitBatches } from '../columnar/read-table.js';

/** With it, small pages count as large. */
const limit = vi.hoisted(() => ({ pageBytes: Number.POSITIVE_INFINITY }));
vi.mock('../../../src/formats/parquet/page-memory.js', async (original) => {
  const actual = await original();
  class GroupMemory extends actual.GroupMemory {
    pageBytes = limit.pageBytes;
  }
  return { ...actual, GroupMemory };
});

const path = `${scratchFolder()}/t.parquet`;
const duckdb = await (await DuckDBInstance.create(':memory:', { threads: '1' })).connect();
const write = (select, how) => duckdb.run(`copy (${select}) to '${path}' (format parquet, ${how})`);

/** Each column's cells as one text, and how many batches brought them. */
async function read(pageBytes) {
  limit.pageBytes = pageBytes;
  const [cells, lengths] = [{}, []];
  await visitBatches({ path }, { format: 'parquet' }, (batch) => {
    lengths.push(batch.length);
    for (const name of batch.columnNames()) {
      const column = batch.column(name);
      cells[name] ??= '';
      for (let row = 0; row < batch.length; row++) cells[name] += `${column.text(row)}\n`;
    }
  });
  return { cells, batches: lengths.length };
}

async function expectSameInSlices(...pageSizes) {
  const whole = await read(Number.POSITIVE_INFINITY);
  for (const pageBytes of pageSizes) {
    const sliced = await read(pageBytes);
    expect(sliced.batches).toBeGreaterThan(whole.batches);
    for (const [name, text] of Object.entries(whole.cells)) expect(sliced.cells[name] === text, name).toBe(true);
  }
  return whole.cells;
}

const rows = (count) => `select (hash(i) >> i % 60)::hugeint::double random, (i * 7 - hash(i) % 5)::bigint rising,
  if(i % 7 > 0, (hash(i) % 100000)::int, null) small, if(i // 900 % 3 > 0, i // 50 % 9, null) runs, 'x' same,
  if(i % 5 > 0, repeat(md5(i::text)[:i % 30], if(i % 997 = 1, 900, 1)), null) note, hash(i) % 3 = 0 flag,
  if(i % 3 > 0, i % 2 = 0, null) maybe, null::int nothing, if(i % 5 > 0, range(i % 4), null) list,
  { 'a': i, 'b': ['é' || i, null] } struct from range(${count}) t(i)`;

it.each([
  ['snappy', 'v1'],
  ['snappy', 'v2'],
  ['zstd', 'v1'],
  ['gzip', 'v2'],
  ['uncompressed', 'v1'],
])('reads %s pages with %s encodings in slices as it does whole', async (codec, version) => {
  await write(rows(20_000), `compression ${codec}, parquet_version ${version}`);
  const readWithoutInflater = vi.spyOn(StoredPage.prototype, 'read').mockClear();
  const { note, list } = await expectSameInSlices(20_000);
  expect(readWithoutInflater.mock.calls.length === 0).toBe(codec === 'snappy' || codec === 'zstd');
  const lines = (cell) => `string_agg(coalesce(${cell}, 'null') || chr(10), '')`;
  const expected = await duckdb.runAndReadAll(`select ${lines('note')}, ${lines('list::json::text')} from '${path}'`);
  expect(expected.getRowsJson()[0].join() === [note, list].join()).toBe(true);
});

it.each(['snappy', 'zstd', 'uncompressed'])('splits %s streams too long to be copied', async (codec) => {
  await write(
    'select hash(i) / 7 a from range(140000) t(i)',
    `compression ${codec}, parquet_version v2, row_group_size 200000`,
  );
  await expectSameInSlices(100_000);
});

it('reads pages of the second version, in slices that are no multiple of eight', async () => {
  const cells = (arbitrary) => fc.sample(fc.option(arbitrary), { seed: 1, numRuns: 700 });
  const columnData = [
    { name: 'flag', type: 'BOOLEAN', data: cells(fc.boolean()) },
    { name: 'few', type: 'INT32', data: cells(fc.nat(20)) },
    { name: 'long', type: 'INT64', encoding: 'DELTA_BINARY_PACKED', data: cells(fc.bigInt(0n, 2n ** 62n)) },
    { name: 'text', type: 'STRING', encoding: 'DELTA_LENGTH_BYTE_ARRAY', data: cells(fc.string()) },
  ];
  writeFileSync(path, new Uint8Array(parquetWriteBuffer({ columnData, pageSize: 1500 })));
  await expectSameInSlices(1, 100, 600);
});

it('follows Snappy that reaches back further than its writers usually do', async () => {
  const half = fc.sample(fc.noBias(fc.integer()), { seed: 1, numRuns: 150_000 });
  const size = half.length * 4;
  const word = (value) => Buffer.from(Uint32Array.of(value).buffer);
  const SNAPPY = (bytes) =>
    Buffer.concat([
      Uint8Array.of((bytes.length & 127) | 128, (bytes.length >> 7) | 128, bytes.length >> 14, 63 << 2),
      word(size - 1),
      bytes.subarray(0, size),
      ...new Array(size / 64).fill(Buffer.concat([Uint8Array.of(255), word(size)])),
    ]);
  const columnData = [{ name: 'a', type: 'INT32', encoding: 'PLAIN', data: [...half, ...half] }];
  const options = { columnData, compressors: { SNAPPY }, pageSize: 2 ** 30, rowGroupSize: 2 ** 30 };
  writeFileSync(path, new Uint8Array(parquetWriteBuffer(options)));
  expect((await expectSameInSlices(100_000)).a === `${[...half, ...half].join('\n')}\n`).toBe(true);
});

it.each(['compression zstd', 'compression snappy', 'compression uncompressed, parquet_version v2'])(
  'reads or refuses damaged slices, with %s',
  async (how) => {
    await write(`select * exclude (note), note[:9] note from (${rows(150)})`, how);
    const bytes = readFileSync(path);
    const pageBytes = bytes.length - bytes.readUInt32LE(bytes.length - 8) - 12;
    const damage = fc.tuple(fc.noBias(fc.nat(pageBytes - 1)), fc.integer({ min: 1, max: 255 }));
    const errors = [];
    for (const [at, flip] of fc.sample(damage, { seed: 1, numRuns: 100 })) {
      writeFileSync(path, bytes.with(4 + at, bytes[4 + at] ^ flip));
      await read(600).catch(({ message }) => errors.push(message));
    }
    expect(errors.length).toBeGreaterThan(0);
    for (const message of errors) expect(message).toMatch(/can't be read as Parquet: (?!.*memory access)/);
  },
);
