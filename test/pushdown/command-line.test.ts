import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { loadRules } from '../../src/config/load-rules.js';
import { runTests } from '../../src/run/run-tests.js';
import { scratch } from '../support/cli.js';
import { holds } from '../support/rules.js';
import { SHOP_TABLES, writeShop } from './support/shop.js';
import { createTables } from './support/source.js';

/** The file is named like its schema, which makes `analytics.trades` ambiguous to DuckDB. */
async function shop(project, tables = SHOP_TABLES) {
  const place = scratch();
  await createTables(`duckdb:${place.path('new.duckdb')}`, 'analytics', tables);
  renameSync(place.path('new.duckdb'), place.path('analytics.duckdb'));
  const rules = writeShop(place.folder, project);
  return { ...place, options: { rules, source: `duckdb:${place.path('analytics.duckdb')}` } };
}

const SOURCE = ['--source', 'duckdb:analytics.duckdb'];
const positive = holds('positive', 'volume > 0', { store_failures_as: 'view' });

it('fetches rows into files, and leaves the database as it was', async () => {
  const { test, path, readCsv } = await shop({ tests: [positive] });
  const before = readFileSync(path('analytics.duckdb'));
  const { status, rows, summary } = test([...SOURCE, '--store', 'kept']);
  expect(status).toBe(1);
  expect(rows).toMatchObject([
    { TABLE_PATH: 'analytics.analytics.trades', RECORD_ID: '{"seq":11,"venue":"abc"}', INVALID_VALUE: '-1.000' },
  ]);
  expect(readCsv('kept/analytics_dbt_test__audit/positive.csv')).toMatchObject([{ seq: '11', volume: '-1.000' }]);
  expect(summary.notices).toEqual([expect.stringContaining('a table and not a view')]);
  expect(readFileSync(path('analytics.duckdb')).equals(before)).toBe(true);
});

it('refuses what it cannot do before it reads or creates anything', async () => {
  const { options, path } = await shop({ tests: [positive] });
  await expect(runTests({ ...options, inputs: ['trades.csv'] })).rejects.toThrow('takes no input');
  await expect(runTests({ ...options, export: path('analytics.duckdb') })).rejects.toThrow('would overwrite');
  await expect(runTests({ ...options, attributes: ['volum'] })).rejects.toThrow("Did you mean 'volume'?");
  await expect(runTests({ ...options, source: `duckdb:${path('typo.duckdb')}`, export: true })).rejects.toThrow(
    'no such file',
  );
  writeFileSync(path('trades.csv'), 'volume\n-1\n');
  await expect(runTests({ ...options, source: `duckdb:${path('trades.csv')}`, export: true })).rejects.toThrow(
    'in memory only',
  );
  expect(existsSync(path('typo.duckdb'))).toBe(false);
});

it('never lets an absent or empty table, or an absent column, look green', async () => {
  const columns = [
    { name: 'gone' },
    { name: 'extra', meta: { rowgate: { optional: true } }, data_tests: [{ not_null: { name: 'extra' } }] },
  ];
  const parent = { relationships: { name: 'listed', column_name: 'venue', to: "ref('venues')", field: 'code' } };
  const { options } = await shop({ columns, tests: [parent] }, [{ ...SHOP_TABLES[0], rows: [] }]);
  const outcomes = async (more) => {
    const { summary } = await runTests({ ...options, ...more });
    return Object.fromEntries(summary.results.map(({ name, status, message }) => [name, `${status}: ${message}`]));
  };
  expect(await outcomes({ export: true })).toEqual({
    extra: 'pass: null',
    listed: expect.stringMatching(/^error: .*Can't read analytics.analytics.venues.*--schema/),
    columns_trades: expect.stringMatching(/^warn: .*gone/),
    not_empty_trades: expect.stringMatching(/^warn: .*no records/),
  });
  expect((await outcomes({ skipUnrunnable: true })).listed).toBe('skipped: null');
});

it('says why a predicate in code cannot be pushed down', async () => {
  const { options } = await shop({ tests: [positive] });
  const suite = await loadRules(options.rules);
  const inCode = { ...suite.tests[0], name: 'in_code', shape: { kind: 'custom', predicate: () => true } };
  const { summary } = await runTests({ ...options, rules: { ...suite, tests: [...suite.tests, inCode] } });
  expect(summary.results).toMatchObject([
    { status: 'fail' },
    { status: 'error', message: expect.stringContaining('JavaScript predicate') },
  ]);
});

it('compiles what it can, and exits 1 for a test that needs the catalog', async () => {
  const { folder, run } = scratch();
  writeShop(folder, {
    tests: [positive, { 'dbt_expectations.expect_column_to_exist': { name: 'there', column_name: 'lots' } }],
  });
  const { status, stdout, stderr } = run(['compile', '--dialect', 'snowflake', '--database', 'prod']);
  expect(status).toBe(1);
  expect(stderr).toMatch(/^rowgate: there: .*--source/);
  expect(stdout).toContain('CREATE OR REPLACE VIEW "PROD"."ANALYTICS_DBT_TEST__AUDIT"."POSITIVE"');
  expect(stdout).toMatch(/BEGIN TRANSACTION;\n\nINSERT INTO "PROD"."ANALYTICS"."ATA_INVALID_RECORDS_SHOP"/);
  expect(stdout).toContain("'error' AS status");
});
