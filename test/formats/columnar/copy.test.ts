import { readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { deserialize, serialize } from 'node:v8';
import { DuckDBInstance } from '@duckdb/node-api';
import * as arrow from 'apache-arrow';
import { expect, it } from 'vitest';
import { formatNamed } from '../../../src/formats/registry.js';
import { cellsOf, readTable, scratchFolder, visitBatches } from './read-table.js';

const folder = scratchFolder();
const duckdb = await (await DuckDBInstance.create(':memory:', { threads: '1' })).connect();
const query = async (sql) => (await duckdb.runAndReadAll(sql)).getRowsJson();

async function save(name, select, how = '') {
  await duckdb.run(`copy (${select}) to '${folder}/${name}.parquet' (format parquet ${how})`);
  return `${folder}/${name}.parquet`;
}

/** Leaves the copier only the cells' text. */
const asText = (batch) => ({ ...batch, packed: undefined });

/** Copies every record but each seventh. */
async function copy(paths, { alter = (batch) => batch, flushes = false, format = 'parquet', ...options } = {}) {
  const pieces = [];
  const inputOf = (path) => visitBatches({ path }, options, () => {});
  const copier = await formatNamed(format).copy.createCopier(await inputOf(paths[0]), { timezone: 'UTC' });
  for (const path of paths) {
    copier.begin(await inputOf(path));
    let first = 0;
    await visitBatches({ path }, options, (batch) => {
      const rows = Int32Array.from({ length: batch.length }, (_, row) => row).filter((row) => (first + row) % 7 !== 3);
      pieces.push(Buffer.from(copier.copy(alter(batch), rows)));
      first += batch.length;
    });
    if (flushes) pieces.push(Buffer.from(copier.flush()));
  }
  const path = `${folder}/copy.${format}`;
  writeFileSync(path, Buffer.concat([...pieces, copier.finish()]));
  return path;
}

/** Each type with few values and with many, of either sign, and with NULL at places of its own. */
function everyType(rows) {
  const types = [
    ...['tinyint', 'smallint', 'integer', 'bigint'].map(
      (type, at) => `(n % ${2n ** BigInt(8 * 2 ** at - 1)})::${type}`,
    ),
    ...[4, 9, 18].map((digits) => `(n % ${10n ** BigInt(digits - 2)} * 0.01)::decimal(${digits}, 2)`),
    '(n::hugeint * 12345678)::decimal(38, 6)',
    '(n % 1000)::decimal(30, 6)',
    'n::float',
    'n / 7',
    'n % 2 = 0',
    "if(n % 5 = 0, '', 'é' || n || repeat('x', abs(n % 40)))",
    'from_hex(md5(n::text)[:abs(n % 9) * 2])',
    'md5(n::text)::uuid',
    "date '1970-01-01' + (n % 90000)::int",
    "time '00:00' + to_microseconds(abs(n % 86400000000))",
    'make_timestamp(n % 4000000000000000)',
    'make_timestamp_ns(n // 4)',
    'to_timestamp(n % 2000000000)',
    'null::integer',
  ];
  const columns = types.flatMap((value, at) =>
    ['i % 5', 'i', 'i // 100'].map((seed, kind) => {
      const random = `((hash(${seed}, ${at}) >> 1)::bigint - 4611686018427387904)`;
      const isNull = ['false', `hash(i, ${at}) % 9 = 0`, 'i % 1000 < 300'][(at + kind) % 3];
      return `if(${isNull}, null, ${value.replaceAll(/\bn\b/g, random)}) c${at}_${kind}`;
    }),
  );
  return `select ${columns} from range(${rows}) t(i)`;
}

async function expectSameInDuckdb(copied, source) {
  const kept = `select * exclude (file_row_number) from read_parquet('${source}', file_row_number = true)
    where file_row_number % 7 <> 3`;
  const digest = (select) => query(`select count(*), md5(string_agg(t::text)) from (${select}) t`);
  expect(await query(`describe from '${copied}'`)).toEqual(await query(`describe from '${source}'`));
  expect(await digest(`from '${copied}'`)).toEqual(await digest(kept));
}

it.each(['v1', 'v2'])(
  'keeps every type of %s pages, in the bytes that the text of the cells gives',
  async (version) => {
    const source = await save('types', everyType(1500), `, parquet_version ${version}`);
    const expected = readFileSync(await copy([source], { alter: asText }));
    for (const blockBytes of [undefined, 5000])
      expect(readFileSync(await copy([source], { blockBytes })).equals(expected)).toBe(true);
    await expectSameInDuckdb(await copy([source]), source);
  },
);

it('states the bounds and the NULLs of each column as they are', async () => {
  const copied = await copy([await save('types', everyType(900))]);
  const stated = await query(`select path_in_schema, stats_min_value, stats_max_value, stats_null_count
    from parquet_metadata('${copied}')`);
  const [actual] = await query(
    `select ${stated.map(
      ([name]) => `[min(${name})::text, max(${name})::text,
    count(*) filter (${name} is null)::text]`,
    )} from (from '${copied}' offset 0)`,
  );
  for (const [at, [name, ...bounds]] of stated.entries()) {
    // Long text is cut short.
    if (!name.startsWith('c12_')) expect(bounds, name).toEqual(actual[at]);
    else expect([bounds[0] <= actual[at][0], bounds[1] >= actual[at][1]]).toEqual([true, true]);
  }
});

it('gives the same cells and the same file after a batch has been detached', async () => {
  const source = await save('types', `select 18446744073709551615::ubigint big, * from (${everyType(120)})`);
  const textsOf = (batch) => batch.columnNames().map((name) => cellsOf(batch, name));
  const restored = (batch) => {
    const { data, restore } = batch.detach();
    const again = restore(deserialize(serialize(data))).next().value;
    expect(textsOf(again)).toEqual(textsOf(batch));
    return again;
  };
  const expected = readFileSync(await copy([source]));
  expect(readFileSync(await copy([source], { alter: restored, timezone: 'Asia/Tokyo' })).equals(expected)).toBe(true);
});

it('ends a row group when it is flushed, and goes on', async () => {
  const source = await save('short', 'from range(20)');
  const copied = await copy([source, source], { flushes: true });
  expect(await query(`select count(*), sum(range) from '${copied}'`)).toEqual([['34', '320']]);
  expect(await query(`select num_row_groups from parquet_file_metadata('${copied}')`)).toEqual([['2']]);
});

it('writes several pages and row groups', async () => {
  const select = `select i, if(i % 11 > 0, i % 300, null) few, repeat(i::text, 9) long, i % 3 = 0 flag from range(200000) t(i)`;
  const source = await save('long', select);
  const copied = await copy([source]);
  await expectSameInDuckdb(copied, source);
  expect(await query(`select num_row_groups from parquet_file_metadata('${copied}')`)).toEqual([['2']]);
});

it('keeps the odd values of floats and times, and lets no bound hide NaN', async () => {
  const source = await save(
    'odd',
    `from (values ('-0'::double, 'nan'::float, 'infinity'::timestamp, '2025-01-01'::timestamp_ns),
      (0, 1, '-infinity', null), ('-inf', '-0', '9999-12-31', '2025-01-02')) t(a, b, c, d)`,
  );
  const copied = await copy([source]);
  await expectSameInDuckdb(copied, source);
  expect(await query(`select count(*) from '${copied}' where b > 5`)).toEqual([['1']]);
});

it('widens unsigned integers, and the narrower types of later parts', async () => {
  const parts = [
    await save(
      'a',
      "select 18446744073709551615::ubigint a, 255::utinyint b, 1.5::decimal(20, 3) c, 'x' d, 1::double e",
    ),
    await save('b', 'select -5 a, -7::tinyint b, -2.25::decimal(4, 2) c, 5 d, 0.5::float e'),
    await save('c', 'select -0.001::decimal(9, 3) c, 32767::bigint b'),
  ];
  expect(await query(`select columns(*)::text from '${await copy(parts)}'`)).toEqual([
    ['18446744073709551615', '255', '1.500', 'x', '1.0'],
    ['-5', '-7', '-2.250', '5', '0.5'],
    [null, '32767', '-0.001', null, null],
  ]);
});

it.each([
  ['1::tinyint', '128', 'an 8-bit integer'],
  ['1::decimal(4, 2)', '100::decimal(9, 2)', 'decimal(4, 2)'],
  ['1::decimal(4, 2)', '0.001', 'decimal(4, 2)'],
  ['1::float', '0.1::double', 'a 32-bit float'],
  ["timestamp '2025-01-01'", 'make_timestamp_ns(1)', 'timestamp in microseconds'],
  ['make_timestamp_ns(1)', "timestamp '9999-12-31'", 'timestamp in nanoseconds'],
])('refuses to put beside %s the value %s', async (first, second, type) => {
  const parts = [await save('a', `select ${first} v`), await save('b', `select ${second} v`)];
  await expect(copy(parts)).rejects.toThrow(`a value of 'v' can't be written exactly as ${type},`);
});

const keptCells = async (path) =>
  Object.values((await readTable({ path })).cells).map((cells) => cells.filter((_, row) => row % 7 !== 3));
const cellsIn = async (path) => Object.values((await readTable({ path })).cells);

it('keeps INT96', async () => {
  const source = fileURLToPath(new URL('fixtures/int96.parquet', import.meta.url));
  expect(await cellsIn(await copy([source]))).toEqual(await keptCells(source));
});

it('writes every type as Arrow, and copies that', async () => {
  const source = await save('types', everyType(400));
  const expected = readFileSync(await copy([source], { format: 'arrow', alter: asText }));
  expect(readFileSync(await copy([source], { format: 'arrow' })).equals(expected)).toBe(true);
  const written = `${folder}/types.arrow`;
  writeFileSync(written, expected);
  expect(await cellsIn(written)).toEqual(await keptCells(source));
  const copied = await copy([written], { format: 'arrow' });
  expect(await cellsIn(copied)).toEqual(await keptCells(written));
  const schemaOf = (path) => String(arrow.tableFromIPC(readFileSync(path)).schema);
  expect(schemaOf(copied)).toBe(schemaOf(written));
});
