import { existsSync, readdirSync } from 'node:fs';
import { Readable } from 'node:stream';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { runTests } from '../../src/index.js';
import { scratch } from '../support/cli.js';

const RULES = `
models:
  - name: customers
    columns: [{ name: id, data_tests: [not_null] }]
  - name: orders
    columns:
      - { name: id, data_tests: [unique] }
      - { name: customer, data_tests: [{ relationships: { name: known, to: ref('customers'), field: id } }] }
`;
const ORDERS = 'id,customer\n1,1\n1,2\n';
const WHOLE = gzipSync(`id,n\n${Array.from({ length: 9000 }, (_, at) => `${at % 3 ? at : ''},${at}\n`).join('')}`);
const CUT = WHOLE.subarray(0, -2000);

function lake(files) {
  const folder = scratch({ 'rules.yml': RULES, 'in/orders.csv': ORDERS, 'in/customers/a.csv': 'id,n\n,1\n', ...files });
  const run = (options) => runTests({ rules: folder.path('rules.yml'), inputs: [folder.path('in')], ...options });
  return { ...folder, run };
}

test.each([
  ['0.parquet', 'PAR1\x15 and no more', "can't be read as Parquet"],
  ['b.parquet', 'PAR1\x15 and no more', "can't be read as Parquet"],
  ['b.csv.gz', CUT, 'truncated or corrupt'],
  ['b.json', '[{"id":1},{"id"', 'b.json'],
])('a damaged %s stops the tests that need its table, and gives no rows', async (name, content, cause) => {
  const { run, path, readCsv } = lake({ [`in/customers/${name}`]: content });
  const outputs = { export: path('out/rows.csv'), report: path('out/report.html'), runResults: path('out/run.json') };
  const { summary } = await run({ ...outputs, blockSize: 1024, threads: 1 });
  expect(summary.results.map(({ name, status, message }) => [name, status, message?.includes(cause)])).toEqual([
    ['not_null_customers_id', 'error', true],
    ['unique_orders_id', 'fail', false],
    ['known', 'error', true],
  ]);
  expect(summary.tables).toEqual([{ name: 'orders', records: 2, invalid_records: 2 }]);
  expect(readCsv('out/rows.csv').map((row) => row.RULE_NAME)).toEqual(['unique_orders_id', 'unique_orders_id']);
  expect(readdirSync(path('out')).sort()).toEqual(['report.html', 'rows.csv', 'run.json']);
});

test("a damaged table's earlier rows, stored failures and baseline entries stay", async () => {
  const { run, path, read, write, folder } = lake({ 'in/customers/b.csv.gz': gzipSync('id,n\n2,2\n') });
  expect(scratch().run(['baseline', path('in'), '--rules', path('rules.yml'), '-o', path('known')]).stderr).not.toMatch(
    /rowgate:/,
  );
  const options = { export: path('out/'), writeStrategy: 'replace', storeFailures: true, store: path('stored') };
  const holding = (text) =>
    readdirSync(folder, { recursive: true }).filter(
      (name) => /^(out|stored).*\.\w+$/.test(name) && (name + read(name)).includes(text),
    );
  await run(options);
  const [before, known] = [holding('not_null_customers_id').length, read('known')];
  write('in/customers/b.csv.gz', CUT);
  const { summary } = await run({ ...options, baseline: path('known'), prune: true });
  expect(summary.results.map(({ status }) => status)).toEqual(['error', 'warn', 'error']);
  expect(before).toBeGreaterThan(1);
  expect(holding('not_null_customers_id').length).toBeGreaterThanOrEqual(before);
  expect(read('known')).toBe(known);
});

test('the run stops where it has nothing to report, or may not start again', async () => {
  const { run, path } = lake({ 'in/customers/b.csv.gz': CUT });
  for (const options of [
    { select: ['known'] },
    { valid: path('valid/'), allowPartial: true },
    { export: () => {} },
    { inputs: [path('in/customers'), 'orders=-'], stdin: Readable.from([ORDERS]) },
  ])
    await expect(run(options)).rejects.toThrow('truncated or corrupt');
  expect(existsSync(path('valid/customers.csv'))).toBe(false);
  const { summary } = await run({ inputs: [path('in/orders.csv'), 'customers=-'], stdin: Readable.from([CUT]) });
  expect(summary.results.map(({ status }) => status)).toEqual(['error', 'fail', 'error']);
});
