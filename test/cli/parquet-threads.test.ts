import { readFileSync, statSync } from 'node:fs';
import { DuckDBInstance } from '@duckdb/node-api';
import { parquetMetadata } from 'hyparquet';
import { expect, test } from 'vitest';
import { scratch } from '../support/cli.js';

const RULES = `
models:
  - name: orders
    columns:
      - { name: id, data_tests: [unique, not_null] }
      - { name: status, data_tests: [{ accepted_values: { values: [new, paid] } }] }
      - { name: price, data_tests: [{ dbt_utils.accepted_range: { min_value: 0 } }] }
`;
const duckdb = await (await DuckDBInstance.create()).connect();
const withoutRun = (text) => text.replaceAll(/\d{4}-\d\d-\d\dT[\d:.]+Z|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}/g, '');

/** Enough row groups for workers to start. */
async function orders(rows, codec = 'snappy') {
  const folder = scratch({ 'schema.yml': RULES, 'plain.cjs': 'delete globalThis.WebAssembly;' });
  await duckdb.run(`copy (select nullif(if(i % 9973 = 5, i - 1, i), 77) id,
    case i % 1009 when 0 then 'lost' when 1 then null else ['new', 'paid'][i % 2 + 1] end status,
    (i % 2003 / 100 - 0.01)::decimal(9,2) price from range(${rows}) t(i))
    to '${folder.path('orders.parquet')}' (row_group_size 20480, compression ${codec})`);
  const run = (flags, env) => {
    const args = ['test', 'orders.parquet', '--rules', 'schema.yml', '--format', 'json', '--export', 'out.csv'];
    const { stdout, stderr } = folder.run([...args, ...flags], { env });
    return { stdout: withoutRun(stdout), stderr, exported: () => withoutRun(folder.read('out.csv')) };
  };
  return { folder, run };
}

test('threads and block size change no byte of the export', async () => {
  const { run } = await orders(500_000);
  const plain = run(['--threads', '1']);
  const exported = plain.exported();
  expect(
    JSON.parse(plain.stdout)
      .results.map((result) => result.failed_records)
      .sort(),
  ).toEqual([1, 102, 250, 496]);
  for (const flags of [
    ['--threads', '2'],
    ['--threads', '3', '--block-size', '100k'],
  ]) {
    const { stdout, exported: again } = run(flags);
    expect([stdout, again()]).toEqual([plain.stdout, exported]);
  }
}, 60_000);

test('the gate lets the same records through on any number of threads', async () => {
  const { folder, run } = await orders(250_000);
  const outputOf = (threads) => {
    const { exported } = run(['--threads', threads, '--valid', 'good.parquet', '--allow-partial']);
    return [exported(), readFileSync(folder.path('good.parquet')).toString('latin1')];
  };
  const [exported, valid] = outputOf('2');
  const faults = await duckdb.runAndReadAll(`select count(*) > 249000, count(*) = count(distinct id),
    count(*) filter (status = 'lost' or price < 0) from '${folder.path('good.parquet')}'`);
  expect(faults.getRowsJson()).toEqual([[true, true, '0']]);
  const alone = outputOf('1');
  expect([alone[0], alone[1] === valid]).toEqual([exported, true]);
}, 60_000);

test('a damaged row group is the same error on any thread', async () => {
  const { folder, run } = await orders(250_000);
  const bytes = readFileSync(folder.path('orders.parquet'));
  const start = Number(
    parquetMetadata(new Uint8Array(bytes).buffer).row_groups[0].columns[0].meta_data.data_page_offset,
  );
  folder.write('orders.parquet', bytes.fill(0xff, start + 100, start + 200));
  for (const threads of ['1', '2'])
    expect(run(['--threads', threads]).stderr).toContain(
      "orders.parquet can't be read as Parquet: a page is not valid Snappy",
    );
});

test.each(['snappy', 'zstd, parquet_version v2', 'lz4_raw'])('%s gives the same without WebAssembly', async (codec) => {
  const { run } = await orders(22_000, codec);
  const outputOf = (env) => {
    const { stdout, stderr, exported } = run([], env);
    return [stdout, stderr, exported()];
  };
  expect(outputOf({ NODE_OPTIONS: '--require ./plain.cjs' })).toEqual(outputOf({}));
});

test('the gate and the export write the same rows without WebAssembly', async () => {
  const { folder } = await orders(3000);
  const rowsOf = async (env) => {
    const outputs = ['--valid', 'good.parquet', '--allow-partial', '--export', 'bad.parquet'];
    expect(folder.run(['test', 'orders.parquet', '--rules', 'schema.yml', ...outputs], { env }).status).toBe(1);
    const read = async (select, name) =>
      (await duckdb.runAndReadAll(`${select} from '${folder.path(name)}'`)).getRowsJson();
    return [
      await read('', 'good.parquet'),
      await read('select * exclude (PROCESSING_TIME, PROCESSING_ID)', 'bad.parquet'),
    ];
  };
  const expected = await rowsOf({});
  expect(expected.map((rows) => rows.length > 0)).toEqual([true, true]);
  expect(await rowsOf({ NODE_OPTIONS: '--require ./plain.cjs' })).toEqual(expected);
}, 60_000);

test('a worker that starts with the command gives the same export, and an idle one lets the command end', async () => {
  const { folder, run } = await orders(900_000, 'uncompressed');
  expect(statSync(folder.path('orders.parquet')).size).toBeGreaterThan(2 ** 23);
  const plain = run(['--threads', '1']);
  const exported = plain.exported();
  const early = run(['--threads', '2']);
  expect([early.stdout, early.exported()]).toEqual([plain.stdout, exported]);
  expect(run(['--threads', '2', '--select', 'nothing']).stderr).toContain('matches no test');
}, 60_000);

test('each part is checked against the declared types, unless its own types are sure to fit', async () => {
  const folder = scratch({
    'schema.yml': `
models:
  - name: t
    columns:
      - { name: id, data_type: bigint, data_tests: [not_null] }
      - { name: n, data_type: integer }
      - { name: x, data_type: float8 }`,
  });
  const parts = { a: "1 id, 2 n, 'NaN'::double x", b: "2 id, 3000000000 n, 'many' x", c: '3 id, 4::utinyint n, 1 x' };
  for (const [name, values] of Object.entries(parts))
    await duckdb.run(`copy (select ${values}) to '${folder.path(`${name}.parquet`)}'`);
  const { rows } = folder.test(['t=*.parquet', '--rules', 'schema.yml']);
  expect(rows.map((row) => [row.RULE_NAME, row.INVALID_VALUE])).toEqual([
    ['data_type_t_n', '3000000000'],
    ['data_type_t_x', 'many'],
  ]);
});
