import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { readExportHistory } from '../../src/export/export-history.js';
import { runTests } from '../../src/run/run-tests.js';
import { CLI, scratch } from '../support/cli.js';

const FILES = {
  'shop.yml': `
models:
  - name: customers
    columns:
      - { name: id, tests: [unique] }
      - { name: age, data_type: integer }
  - name: orders
    columns:
      - name: customer
        tests:
          - relationships: { to: ref('customers'), field: id }
          - my_macro
`,
  'customers.csv': 'id,age\n1,old\n1,30\n',
  'orders.csv': 'customer\n1\n2\n',
};

it.each(['tables', 'duckdb:tables.duckdb'])("replace in %s spares the rows of a parent's own tests", async (name) => {
  const { path, folder } = scratch(FILES);
  const destination = name.replace('tables', path('tables'));
  const options = { rules: path('shop.yml'), inputs: [folder], export: destination };
  await runTests(options);
  await runTests({ ...options, select: ['test_name:relationships'], writeStrategy: 'replace' });
  await runTests({ ...options, select: ['test_name:relationships'], writeStrategy: 'replace' });
  const history = await readExportHistory(destination, { name: 'shop', configurationId: 'shop' });
  expect(history.map(({ rule, rows }) => [rule, rows])).toEqual([
    ['unique_customers_id', 2],
    ['data_type_customers_age', 1],
    ['relationships_orders_customer__id__ref_customers_', 1],
  ]);
});

it('publishes nothing when every test is skipped', () => {
  const { run, read } = scratch({ ...FILES, 'invalid.csv': 'earlier' });
  const { status, stderr } = run('test orders.csv --rules shop.yml --skip-unrunnable --export invalid.csv'.split(' '));
  expect([status, read('invalid.csv')]).toEqual([2, 'earlier']);
  expect(stderr).toContain('every one was skipped');
});

it('stores no failures when the export fails at its very end', async () => {
  const { path, folder } = scratch(FILES);
  const failing = { write() {}, commit: () => Promise.reject(new Error('full')) };
  const options = { rules: path('shop.yml'), inputs: [folder], storeFailures: true, store: path('store') };
  await expect(runTests({ ...options, export: failing })).rejects.toThrow('full');
  expect(readdirSync(path('store/analytics_dbt_test__audit'))).toEqual([]);
});

it('cleans up on Ctrl-C while it waits for a header', async () => {
  const { path, folder } = scratch(FILES);
  const args = [CLI, ...'test customers=- --rules shop.yml --export out/invalid.csv'.split(' ')];
  const child = spawn(process.execPath, args, { cwd: folder });
  while (!existsSync(path('out')) && child.exitCode === null) await setTimeout(20);
  child.kill('SIGINT');
  expect(await once(child, 'exit')).toEqual([130, null]);
  expect(readdirSync(path('out'))).toEqual([]);
});
