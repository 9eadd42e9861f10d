import { DuckDBInstance } from '@duckdb/node-api';
import fc from 'fast-check';
import { from, lastValueFrom, toArray } from 'rxjs';
import { expect, test } from 'vitest';
import { defineRules, gate, notNull, runTests, unique } from '../../src/index.js';
import { scratch } from '../support/cli.js';

const RULES = `
models:
  - name: items
    meta: { rowgate: { delimiter: ';', decimal: ',' } }
    columns:
      - { name: id, data_type: 'numeric(5,1)', data_tests: [unique] }
      - { name: name, data_tests: [not_null] }
`;
const ITEMS = 'id;name\n1,5;a\n2;\n2,0;b\n1,50;c\n3;d\n3;e\n';
const run = (folder, ...flags) => folder.test(['items.csv', '--rules', 'rules.yml', ...flags]);
const explained = ({ rows }) => rows.map((row) => `${row.RECORD_NUMBER} ${row.EXPLANATION}`);

test('an accepted key is taken, and a rejected one can be left free', () => {
  const folder = scratch({ 'rules.yml': RULES, 'items.csv': ITEMS, 'loaded.csv': 'name;id\nz;1,5\n' });
  const gated = ['--valid', 'valid.csv', '--allow-partial', '--store-failures'];
  const result = run(folder, '--accepted', 'loaded.csv', '--rejected-keys', 'free', ...gated);
  expect(folder.read('valid.csv')).toBe('id;name\n2,0;b\n3;d\n');
  expect(result.results.unique_items_id).toMatchObject({ failures: 2, failed_records: 4 });
  expect(explained(result)).toEqual([
    '2 name (NULL) is missing.',
    "5 id '3' is on more than one record.",
    "6 id '3' is on more than one record.",
    "1 id '1,5' is on a record that was accepted before.",
    "4 id '1,50' is on a record that was accepted before.",
  ]);
  expect(folder.read('target/analytics_dbt_test__audit/unique_items_id.csv')).toBe(
    'unique_field,n_records\n1.5,3\n3.0,2\n',
  );

  run(folder, '--accepted', 'loaded.csv', ...gated);
  expect(folder.read('valid.csv')).toBe('id;name\n3;d\n');
});

test('a database gives its table of that name, in its own notation', async () => {
  const folder = scratch({ 'rules.yml': RULES, 'items.csv': 'id;name\n1,5;a\n15;b\n' });
  const instance = await DuckDBInstance.create(folder.path('shop.duckdb'));
  const connection = await instance.connect();
  await connection.run('create table items as select 1.5 as "ID"');
  connection.closeSync();
  instance.closeSync();
  expect(explained(run(folder, '--accepted', 'duckdb:shop.duckdb'))).toEqual([
    "1 id '1,5' is on a record that was accepted before.",
  ]);
  expect(run(folder, '--accepted', 'duckdb:shop.duckdb', '--schema', 'other').stderr).toContain('has no such table');
});

test.each([
  ['name\nz\n', "none has the column 'id'"],
  ['id;name\n1;a\nx;b\n', 'the id of record 2 is not'],
  ['id;name\n1;a;b\n', 'record 1 is malformed'],
])('accepted records whose keys are in doubt stop the run: %j', async (loaded, message) => {
  const folder = scratch({ 'rules.yml': RULES, 'items.csv': ITEMS, 'loaded.csv': loaded });
  const options = { rules: folder.path('rules.yml'), inputs: [folder.path('items.csv')] };
  await expect(runTests({ ...options, accepted: folder.path('loaded.csv') })).rejects.toThrow(message);
});

const TWO_KEYS = defineRules({ table: 't', tests: [unique('a'), unique('b'), notNull('ok')] });

test('with free keys, a record passes exactly when no accepted or passed record has one of its keys', async () => {
  const key = fc.option(fc.integer({ min: 0, max: 9 }));
  const record = fc.record({ a: key, b: key, ok: fc.option(fc.constant(1), { freq: 3 }) }, { noNullPrototype: true });
  const windows = fc.constantFrom({}, { window: 3, horizon: 1000 });
  const property = fc.asyncProperty(
    fc.array(record, { maxLength: 2 }),
    fc.array(record, { minLength: 1, maxLength: 20 }),
    windows,
    async (accepted, records, windowing) => {
      const kept = [...accepted];
      const clashes = (x, y) => ['a', 'b'].some((name) => x[name] !== null && x[name] === y[name]);
      const expected = records.map((x) => x.ok !== null && !kept.some((y) => clashes(x, y)) && kept.push(x) > 0);
      const operator = gate(TWO_KEYS, { accepted, rejectedKeys: 'free', ...windowing });
      const checked = await lastValueFrom(from(records).pipe(operator, toArray()));
      expect(checked.map(({ valid }) => valid)).toEqual(expected);
    },
  );
  await fc.assert(property, { seed: 16, numRuns: 150 });
});
