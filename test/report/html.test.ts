import { readdirSync, statSync } from 'node:fs';
import { DuckDBInstance } from '@duckdb/node-api';
import { expect, test } from 'vitest';
import { gauges } from '../../src/report/html/gauge.js';
import { RowSample } from '../../src/report/html/row-sample.js';
import { runTests } from '../../src/run/run-tests.js';
import { csvOf, EMAIL_IS_SET, orders, rulesOf } from '../causes/generated-orders.js';
import { scratch } from '../support/cli.js';

const RULES = rulesOf({ columns: [EMAIL_IS_SET] });
const REPORT = ['orders.csv', '--report', 'out/report.html'];
const withBlanks = (count) =>
  csvOf(orders(200).map((record) => (record.id <= count ? { ...record, email: null } : record)));

test('a report changes neither the results nor the export', () => {
  const folder = scratch({ 'orders.csv': withBlanks(9), 'rowgate.yml': RULES });
  const essence = ({ status, results, rows }) => ({ status, results, lines: rows.map((row) => row.LINE_NUMBER) });
  expect(essence(folder.test(REPORT))).toEqual(essence(folder.test(['orders.csv'])));
  expect(folder.read('out/report.html')).toContain('This sample is complete: it has all 9 invalid rows.');
});

test('runTests writes it, with no masked value', async () => {
  const records = orders(300).map((record) => ({ ...record, email: record.feed === 'crm' ? 'secret-1' : 'secret-2' }));
  const email = { name: 'email', meta: { rowgate: { mask: true } }, data_tests: ['unique'] };
  const feed = { name: 'feed', data_tests: [{ accepted_values: { values: ['web'] } }] };
  const folder = scratch({ 'orders.csv': csvOf(records), 'rules.yml': rulesOf({ columns: [email, feed] }) });
  await runTests({
    rules: folder.path('rules.yml'),
    inputs: [folder.path('orders.csv')],
    report: folder.path('r.html'),
  });
  expect(folder.read('r.html')).toMatch(/This is a sample: \d+ of \d+ invalid rows/);
  expect(folder.read('r.html')).not.toContain('secret');
});

test('it stays under 2 MB with many tests and long values', () => {
  const data_tests = Array.from({ length: 200 }, (_, index) => ({
    'dbt_utils.expression_is_true': { name: `test_${index}`, expression: `length(a) + length(b) < ${index}` },
  }));
  const folder = scratch({
    'orders.csv': `a,b\n${`${'<'.repeat(500)},${'\x01'.repeat(500)}\n`.repeat(20)}`,
    'rowgate.yml': rulesOf({ data_tests }),
  });
  expect(folder.run(['test', ...REPORT]).status).toBe(1);
  expect(statSync(folder.path('out/report.html')).size).toBeLessThan(2_000_000);
});

test('it has titles for generated names, and the most frequent bad values', async () => {
  const data_tests = [
    { not_null: { config: { where: '1 = 1' } } },
    { accepted_values: { values: ['a', 1] } },
    { relationships: { to: "ref('feeds')", field: 'id' } },
    { 'dbt_expectations.expect_column_value_lengths_to_be_between': { min_value: 1, max_value: 9 } },
    { 'dbt_utils.accepted_range': { min_value: "'A'", max_value: "'z'", inclusive: false } },
    { unique: { name: 'my_own' } },
  ];
  const models = [{ name: 'orders', columns: [{ name: 'feed', data_tests }] }, { name: 'feeds' }];
  const { path, read } = scratch({
    'orders.csv': 'feed\na\n<b>\n<b>\n',
    'feeds.csv': 'id\na\n',
    'rules.yml': JSON.stringify({ models }),
  });
  await runTests({ rules: path('rules.yml'), inputs: [path('orders.csv'), path('feeds.csv')], report: path('r.html') });
  expect([...read('r.html').matchAll(/<span class="title">([^<]*)/g)].map(([, title]) => title)).toEqual([
    'orders.feed must be one of a, 1',
    'orders.feed must be in feeds.id',
    'orders.feed must be above &#39;A&#39; and below &#39;z&#39;',
    'orders.feed must not be NULL, where 1 = 1',
    'orders.feed: expect column value lengths to be between (min value 1; max value 9)',
  ]);
  expect(read('r.html').match(/feed = <code>&#60;b&#62;<\/code>.*?<b>2<\/b>/g)).toHaveLength(4);
});

test.each([1_000_000, null])('the scale tells 6 failures from 1,000, of %s records', (evaluated_records) => {
  const result = { severity: 'error', warn_if: '!= 0', error_if: '!= 0', failed_records: null, evaluated_records };
  const [none, few, many] = [0, 6, 1000].map((failures) =>
    Number(/cx="([\d.]+)%/.exec(gauges({ ...result, failures }, 1_000_000)[0].source)[1]),
  );
  expect(few - none).toBeGreaterThan(10);
  expect(many - few).toBeGreaterThan(25);
});

test('a sample is spread evenly, whatever the number of rows', () => {
  const sample = new RowSample();
  for (let line = 0; line < 100_000; line++) sample.add({ LINE_NUMBER: line, EXPLANATION: '' });
  expect(sample.rows.map((row) => row.LINE_NUMBER)).toEqual(Array.from({ length: 196 }, (_, place) => place * 512));
});

test('a run that stops leaves the earlier report, and no input is overwritten', () => {
  const folder = scratch({ 'orders.csv': 'email,email\n1,2\n', 'rowgate.yml': RULES, 'out/report.html': 'earlier' });
  expect(folder.run(['test', ...REPORT]).status).toBe(2);
  expect([readdirSync(folder.path('out')), folder.read('out/report.html')]).toEqual([['report.html'], 'earlier']);
  expect(folder.run(['test', 'orders.csv', '--report', 'orders.csv']).stderr).toContain('would overwrite the input');
  expect(folder.run(['test', 'orders.csv', '--report', 'out']).status).toBe(2);
});

test('the trend has the earlier runs of the export, and ends in this one', () => {
  const folder = scratch({ 'rowgate.yml': RULES });
  const trends = [7, 4, 0].map((count) => {
    folder.write('orders.csv', withBlanks(count));
    folder.run(['test', ...REPORT, '--export', 'history/']);
    return /Oldest first: ([^"]*)/.exec(folder.read('out/report.html'))?.[1];
  });
  expect(trends).toEqual([undefined, '7, 4', '7, 4, 0']);
});

test('against a baseline it shows the known and the new, and no scale', () => {
  const folder = scratch({ 'orders.csv': withBlanks(4), 'rowgate.yml': RULES });
  folder.run(['baseline', 'orders.csv', '--output', 'known.txt']);
  folder.write('orders.csv', withBlanks(6));
  expect(folder.run(['test', ...REPORT, '--baseline', 'known.txt']).status).toBe(1);
  const page = folder.read('out/report.html');
  for (const text of ['4 known, 2 new, 0 fixed', 'all 6 invalid rows', 'Where in orders.csv'])
    expect(page).toContain(text);
  expect(page).not.toContain('class="gauge"');
});

test('an unreadable earlier export costs only the trend', () => {
  const folder = scratch({ 'orders.csv': withBlanks(1), 'rowgate.yml': RULES, 'out/invalid.jsonl': '{oops\n' });
  expect(folder.test(REPORT).status).toBe(1);
  expect(folder.read('out/report.html')).toContain('There is no trend');
});

test('with --source it shows the verdicts and the trend, and says what is missing', async () => {
  const folder = scratch({ 'rowgate.yml': RULES });
  const database = await DuckDBInstance.create(folder.path('shop.duckdb'));
  const connection = await database.connect();
  await connection.run(
    "create schema analytics; create table analytics.orders as from (values ('a'), (null), (null)) t(email)",
  );
  connection.closeSync();
  database.closeSync();
  const run = () =>
    folder.run(['test', '--source', 'duckdb:shop.duckdb', '--schema', 'analytics', '--export', '--report', 'r.html']);
  expect([run().status, run().status]).toEqual([1, 1]);
  const page = folder.read('r.html');
  for (const text of ['2 failures of 3', 'Oldest first: 2, 2', 'The tests ran inside a database'])
    expect(page).toContain(text);
  expect(page).not.toContain('Sample of invalid rows');
});

test.each([
  [{ warn_if: '> 5', error_if: '> 20' }, [['pass', 'pass', 'warn met', 'fail', 'pass', 'warn met']]],
  [
    { error_if: 'between 5 and 12', warn_if: '< 0' },
    [['pass', 'pass', 'fail met', 'pass', 'pass', 'fail met', 'fail met']],
  ],
  [{ severity: 'warn', warn_if: '> 2%' }, [['pass met', 'pass met', 'warn', 'pass met']]],
  [
    { failed_records: 90, error_if: '> 5%' },
    [
      ['pass', 'warn met', 'pass'],
      ['pass', 'pass', 'fail met', 'pass'],
    ],
  ],
])('the scale for %o is coloured by verdict', (given, expected) => {
  const result = {
    severity: 'error',
    warn_if: '!= 0',
    error_if: '!= 0',
    failures: 10,
    failed_records: 10,
    evaluated_records: 1000,
  };
  const zones = gauges({ ...result, ...given }).map(({ source }) =>
    [...source.matchAll(/rect class="([^"]*)/g)].map(([, zone]) => zone),
  );
  expect(zones).toEqual(expected);
});
