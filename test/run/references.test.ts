import { NEVER, of } from 'rxjs';
import { describe, expect, it } from 'vitest';
import { defineRules, notNull, relationships, runTests } from '../../src/index.js';
import { scratch } from '../support/cli.js';

const toCustomers = () => relationships('customer', { to: 'customers', field: 'id' });
const rules = defineRules([
  { table: 'orders', tests: [toCustomers()] },
  { table: 'refunds', tests: [toCustomers()] },
  { table: 'customers', tests: [notNull('name')] },
]);
const FILES = {
  'in/orders.csv': 'customer\n1\n2\n3\n',
  'in/refunds.csv': 'customer\n1\n8\n9\n',
  'c.csv': 'id\n1\n2\n',
};
const REFERENCES = {
  'a file': (folder) => folder.path('c.csv'),
  records: () => [{ id: 1 }, { id: 2 }],
  'a generator': () => [1, 2].values(),
  'an Observable': () => of([1, 2]),
  'a function': () => async (keys) => keys.filter((key) => key < 3),
};
const outcomes = ({ summary }) => summary.results.map(({ status, failures }) => `${status} ${failures ?? ''}`.trim());

describe('runTests with references', () => {
  it.each(Object.keys(REFERENCES))('looks keys up in %s, for several tables, a gate and windows', async (kind) => {
    const folder = scratch(FILES);
    const run = (options) =>
      runTests({ rules, references: { customers: REFERENCES[kind](folder) }, threads: 2, ...options });
    expect(outcomes(await run({ inputs: [folder.path('in')] }))).toEqual(['fail 1', 'fail 2', 'skipped']);
    const inputs = [folder.path('in/orders.csv')];
    await run({ inputs, valid: folder.path('valid.csv'), allowPartial: true });
    expect(folder.read('valid.csv')).toBe('customer\n1\n2\n');
    expect(outcomes(await run({ inputs, window: 2 }))[0]).toBe('fail 1');
  });

  it('looks keys up in a file of many blocks', async () => {
    const folder = scratch({ 'orders.csv': `customer\n${'1\n2\n3\n'.repeat(3000)}` });
    const options = { rules, inputs: [folder.path('orders.csv')], threads: 2, blockSize: 64 };
    expect(outcomes(await runTests({ ...options, references: { customers: [1, 2] } }))[0]).toBe('fail 3000');
  });

  it('gives a SQL test the records, if it has them all', async () => {
    const folder = scratch({
      ...FILES,
      'dbt_project.yml': 'name: shop\n',
      'models/schema.yml': 'version: 2\nmodels: [{ name: orders }, { name: customers }]\n',
      'tests/known.sql':
        "select * from {{ ref('orders') }} where customer not in (select id from {{ ref('customers') }})",
    });
    const run = (customers) =>
      runTests({ rules: folder.folder, inputs: [folder.path('in/orders.csv')], references: { customers } });
    expect(outcomes(await run([{ id: 1 }]))).toEqual(['fail 2']);
    expect((await run(async () => [])).summary.results[0].message).toMatch(/must be a file or an iterable/);
  });

  it('refuses what can not work, and stops waiting on an abort', async () => {
    const folder = scratch(FILES);
    const run = (references, more) => runTests({ rules, inputs: [folder.path('in')], references, ...more });
    await expect(run({ custmers: [] })).rejects.toThrow(/Did you mean 'customers'/);
    await expect(run({ customers: folder.path('c.csv') }, { export: folder.path('c.csv') })).rejects.toThrow(/c\.csv/);
    await expect(run({ customers: [] }, { source: 'duckdb:x.duckdb', inputs: [] })).rejects.toThrow(
      /can't go with 'source'/,
    );
    await expect(run({ customers: NEVER }, { signal: AbortSignal.timeout(50) })).rejects.toThrow(/timeout/);
  });
});
