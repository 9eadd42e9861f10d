import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { starterRules } from '../../src/authoring/init/starter-rules.js';
import { runTests } from '../../src/index.js';
import { scratch } from '../support/cli.js';
import { query } from '../support/query.js';

const RULES = `
models:
  - name: orders
    columns:
      - { name: id, data_type: int }
      - { name: dt, data_type: date, data_tests: [{ accepted_values: { name: early, values: ['2024-01-01'] } }] }
      - { name: region, data_tests: [{ not_null: { name: placed } }] }
    data_tests:
      - dbt_utils.unique_combination_of_columns: { name: once, combination_of_columns: [id, dt, region] }
`;
const FOLDERS = ['dt=2024-01-01/region=a%2Fb+%C3%A9%', 'dt=2024-01-02/region=__HIVE_DEFAULT_PARTITION__'];
const MARKERS = [
  '_SUCCESS',
  '_temporary/0/dt=2024-01-03/part-0.csv',
  '.part-0.csv.crc',
  '_spark_metadata/0',
  'x_$folder$',
];

function lake(files, rules = RULES) {
  const folder = scratch({ 'rules.yml': rules, ...files });
  const run = async (options = {}, input = 'lake') =>
    (await runTests({ rules: folder.path('rules.yml'), inputs: [folder.path(input)], threads: 1, ...options })).summary;
  return { ...folder, run };
}

const counts = ({ results }) =>
  Object.fromEntries(results.map(({ name, failures, message }) => [name, failures ?? message]));

test.each([
  ['csv', 'id\n1\n'],
  ['jsonl', '{"id":1}\n'],
  ['json', '[{"id":1}]'],
  ['parquet', ''],
  ['csv', '1\n', { header: false }],
])('partition folders give their columns to parts in %s', async (format, content, reading = {}) => {
  const parts = FOLDERS.map((name) => `lake/orders/${name}/part-0.${format}`);
  const { run, path, read, readCsv } = lake(
    Object.fromEntries([
      ...parts.map((name) => [name, content]),
      ...MARKERS.map((name) => [`lake/orders/${name}`, 'id\n9\n']),
    ]),
  );
  if (format === 'parquet')
    await query(':memory:', parts.map((name) => `copy (select 1 as id) to '${path(name)}'`).join(';'));
  const outputs = { export: path('rows.csv'), valid: path('valid.csv'), typed: true, invalid: path('invalid.csv') };
  const summary = await run({ ...outputs, reading, allowPartial: true, attributes: ['dt'] });
  expect([counts(summary), summary.notices]).toEqual([{ early: 1, placed: 1, once: 0 }, []]);
  expect(readCsv('rows.csv').map((row) => row.ADDITIONAL_ATTRIBUTES)).toEqual(Array(2).fill('{"dt":"2024-01-02"}'));
  expect(read('valid.csv')).toBe('id,dt,region\n1,2024-01-01,a/b+é%\n');
  expect(readCsv('invalid.csv')).toMatchObject([{ id: '1', dt: '2024-01-02', region: '' }]);

  const plain = await run(
    { valid: path(`plain.${format}`), reading, allowPartial: true },
    `lake/orders/**/part*.${format}`,
  );
  if (format !== 'parquet') expect(plain.notices.join()).toContain('lacks the columns of their folders: dt, region');
  else expect(await query(':memory:', `from '${path('plain.parquet')}'`)).toEqual([[1, '2024-01-01', 'a/b+é%']]);
});

test('threads, SQL tests, stored failures and init see them too', async () => {
  const ids = `id\n${Array.from({ length: 4000 }, (_, id) => `${id}\n`).join('')}`;
  const folder = scratch({
    'dbt_project.yml': 'name: shop',
    'models/orders.yml': RULES,
    'tests/late.sql': "select dt, count(*) as n from {{ ref('orders') }} where region is null group by 1",
    ...Object.fromEntries(FOLDERS.map((name) => [`lake/orders/${name}/part-0.csv`, ids])),
  });
  const { results } = folder.test('lake --rules . --threads 2 --block-size 1KB --store-failures'.split(' '));
  expect(counts({ results: Object.values(results) })).toEqual({ early: 1, placed: 4000, once: 0, late: 1 });
  expect(folder.read('target/analytics_dbt_test__audit/late.csv')).toMatch(/2024-01-02\W+4000/);
  expect(await starterRules({ inputs: [folder.path('lake')] })).toMatch(
    /models:\n.*- name: orders\n.*name: dt\n\s+data_type: date/s,
  );
});

test("a column in both the path and the file is the file's, with a notice where they differ", async () => {
  const { run } = lake({
    'lake/orders/dt=2024-01-01/region=07/a.csv': 'id,dt,region\n1,2024-01-01,7\n',
    'lake/orders/dt=2024-01-01/region=eu/b.csv': 'id,DT\n1,2024-01-01\n2,2024-01-05\n',
    'lake/orders/dt=2024-01-01/region=us/c.jsonl': '{"id":1}\n{"id":2,"region":"us"}\n',
  });
  const summary = await run();
  expect(counts(summary)).toEqual({ early: 1, placed: 0, once: 0 });
  expect(summary.notices).toEqual([
    expect.stringMatching(/b\.csv, line 3: a column differs from the partition folder/),
  ]);
});

test.each([1, 40])('a JSON Schema reads them by its types, in batches of %i', async (records) => {
  const schema =
    '{ required: [year], additionalProperties: false, properties: { id: {}, year: { type: integer, minimum: 2024 } } }';
  const lines = '{"id":1}\n'.repeat(records);
  const files = {
    'lake/t/year=2023/a.jsonl': lines,
    'lake/t/year=2024/a.jsonl': lines,
    'run=7/t.jsonl': '{"year":2024}',
  };
  const { run } = lake(files, `models: [{ name: t, meta: { rowgate: { json_schema: ${schema} } } }]`);
  const none = { required_t_year: 0, additional_properties_t: 0, type_t_year: 0, minimum_t_year: 0 };
  expect(counts(await run())).toEqual({ ...none, minimum_t_year: records });
  expect(counts(await run({}, 'run=7/t.jsonl'))).toEqual(none);
});

test('a Delta table is read as its log says, and what no log can settle is an error', async () => {
  const log = (version) => `lake/t/_delta_log/${String(version).padStart(20, '0')}`;
  const add = (path, more = {}) => JSON.stringify({ add: { path, partitionValues: { k: 'a b' }, ...more } });
  const { run, path, write } = lake(
    {
      'lake/t/k=a%20b/.keep': '',
      [`${log(0)}.json`]: `${add('k=a%2520b/old.parquet')}\n`,
      [`${log(1)}.json`]: `${add('k=a%2520b/new.parquet')}\n{"remove":{"path":"k=a%2520b/old.parquet"}}\n`,
    },
    'models: [{ name: t, columns: [{ name: id, data_tests: [unique] }] }]',
  );
  const copy = (select, name) => query(':memory:', `copy (select ${select}) to '${path(name)}'`);
  for (const name of ['old', 'new', 'uncommitted']) await copy('1 as id', `lake/t/k=a%20b/${name}.parquet`);
  const outcome = async (input?: string) => {
    const summary = await run({}, input);
    return `${counts(summary).unique_t_id} ${summary.notices}`;
  };
  expect(await outcome()).toMatch(/^0 .*left out 2 of 3 files/);
  expect(await outcome('lake/t/*/*.parquet')).toMatch(/^1 .*its log may have removed some/);
  rmSync(path(`${log(0)}.json`));
  expect(await outcome()).toContain('its log lacks version 0');
  await copy(
    "{'path': 'k=a%2520b/old.parquet', 'partitionValues': map {'k': 'a b'}} as \"add\"",
    `${log(0)}.checkpoint.parquet`,
  );
  expect(await outcome()).toMatch(/^0 /);
  for (const [commit, cause] of [
    [add('k=a%2520b/new.parquet', { deletionVector: {} }), 'deletion vectors'],
    [add('k=a%2520b/gone.parquet'), 'gone.parquet is missing'],
    ['{"metaData":{"configuration":{"delta.columnMapping.mode":"name"}}}', 'by a mapping'],
    ['{"protocol":{"readerFeatures":["catalogManaged"]}}', 'catalogManaged'],
  ]) {
    write(`${log(2)}.json`, commit);
    expect(await outcome()).toContain(cause);
  }
  rmSync(path('lake/t/_delta_log'), { recursive: true });
  write('lake/t/metadata/v1.metadata.json', '{}');
  expect(await outcome()).toContain('is a table of Iceberg');
});

test("a folder's column does not make a record with masked values pass for a header", async () => {
  const rules = RULES.replace('data_type: int }', 'meta: { rowgate: { mask: true } } }');
  const { run } = lake({ [`lake/orders/${FOLDERS[0]}/part-0.csv`]: 'secret\nother\n' }, rules);
  await expect(run()).rejects.toThrow('names none of the declared columns');
});
