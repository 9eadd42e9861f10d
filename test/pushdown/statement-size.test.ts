import { join } from 'node:path';
import { afterEach, beforeAll, expect, it, vi } from 'vitest';
import { duckdb } from '../../src/databases/duckdb/dialect.js';
import { SourceDatabase } from '../../src/pushdown/source.js';
import { runTests } from '../../src/run/run-tests.js';
import { scratch } from '../support/cli.js';
import { holds } from '../support/rules.js';
import { outcomeOf, verdictsOf } from './support/compare.js';
import { SHOP_TABLES, writeShop } from './support/shop.js';
import { createTables, run, scratchFolder } from './support/source.js';

const folder = scratchFolder();
const source = `duckdb:${join(folder, 'limited.duckdb')}`;
const { can } = duckdb;
const limitTo = (statementBytes) => Object.assign(duckdb, { can: { ...can, stages: false, statementBytes } });
const optionsFor = (name, tests) => ({ rules: writeShop(join(folder, name), { tests }), source, schema: 'shop' });
const padded = (name, condition, length) => holds(name, `${condition} and venue <> '${'x'.repeat(length)}'`);

beforeAll(() => createTables(source, 'shop', SHOP_TABLES));
afterEach(() => void Object.assign(duckdb, { can }));

it('splits the counts and the export, and gives the same answer', async () => {
  const conditions = ['volume > 0', 'lots > 0', ...Array(20).fill('seq > 0'), ...Array(8).fill('volume > 3')];
  const options = optionsFor(
    'many',
    conditions.map((condition, at) => holds(`t${at}`, condition)),
  );
  const whole = await outcomeOf(options);
  limitTo(4000);
  const execute = vi.spyOn(SourceDatabase.prototype, 'execute');
  const split = await outcomeOf(options);
  expect([verdictsOf(split), split.summary.tables]).toEqual([verdictsOf(whole), whole.summary.tables]);
  await runTests({ ...options, export: true });
  expect(execute.mock.calls.filter(([sql]) => sql.startsWith('INSERT')).length).toBeGreaterThan(1);
  expect(await run(source, 'select count(*) from shop.ata_invalid_records_shop')).toEqual([[`${whole.rows.length}`]]);
});

it('names the limit for a test that is too long by itself, and says when the count of records is a lower bound', async () => {
  limitTo(4000);
  const tests = [padded('long', 'true', 5000), padded('a', 'volume > 0', 2500), padded('b', 'lots > 0', 2500)];
  const { summary } = await runTests(optionsFor('long', tests));
  expect(summary.results).toMatchObject([
    { status: 'error', message: expect.stringContaining('duckdb takes at most 4,000') },
    { failures: 1 },
    { failures: 1 },
  ]);
  expect(summary.notices).toEqual([expect.stringContaining('more records may be invalid')]);
});

it('compiles a script that is too long, and names the limit', () => {
  const rules = { models: [{ name: 'trades', data_tests: [padded('long', 'true', 1_100_000)] }] };
  const { run: command } = scratch({ 'rules.yml': JSON.stringify(rules) });
  const { stdout, stderr } = command(['compile', '--dialect', 'bigquery', '--rules', 'rules.yml']);
  expect(stdout).toContain('INSERT INTO');
  expect(stderr).toMatch(/A statement has [\d,]+ bytes, and bigquery takes at most 1,048,576\..*--source/);
});
