import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { DuckDBInstance } from '@duckdb/node-api';
import { describe, expect, test } from 'vitest';
import { runTests } from '../../src/run/run-tests.js';
import { rulesFolder } from '../config/rules-folder.js';

/** A dbt project whose CSV files are also tables of a DuckDB file, in the schemas `analytics` and `raw`. */
async function project(files) {
  const rules = rulesFolder({ 'dbt_project.yml': 'name: p', ...files });
  const instance = await DuckDBInstance.create(join(rules, 'db.duckdb'));
  const connection = await instance.connect();
  await connection.run('create schema analytics; create schema raw');
  for (const name of Object.keys(files).filter((each) => each.endsWith('.csv'))) {
    const [, folder, table] = /^(\w+)\/(\w+)/.exec(name);
    await connection.run(
      `create table ${folder === 'raw' ? 'raw' : 'analytics'}.${table} as from '${join(rules, name)}'`,
    );
  }
  connection.closeSync();
  instance.closeSync();
  const engines = { files: { inputs: [rules] }, source: { source: `duckdb:${join(rules, 'db.duckdb')}` } };
  return {
    rules,
    run: async (engine, options = {}) => (await runTests({ rules, ...engines[engine], ...options })).summary,
  };
}
const statuses = ({ results }) => Object.fromEntries(results.map(({ name, status }) => [name, status]));
const hoursAgo = (hours) => new Date(Date.now() - hours * 3_600_000).toISOString().slice(0, 19);

describe.each(['files', 'source'])('on %s', (engine) => {
  test('an absent column only warns if it is only documented', async () => {
    const seed = (name, column, more = '') =>
      `{ name: ${name}, columns: [{ name: id, data_tests: [unique] }, { name: old, ${column} }], ${more} }`;
    const seeds = {
      documented: ['data_type: text'],
      switched_off: ['data_tests: [unique: { config: { enabled: false } }]'],
      tested: ['data_tests: [not_null]'],
      contracted: ['', 'config: { contract: { enforced: true } }'],
      strict: ['', 'meta: { rowgate: { columns: { severity: error } } }'],
    };
    const { run } = await project({
      'seeds/s.yml': `seeds: [${Object.entries(seeds).map(([name, parts]) => seed(name, ...parts))}]`,
      ...Object.fromEntries(Object.keys(seeds).map((name) => [`seeds/${name}.csv`, 'id\n1\n'])),
    });
    expect(statuses(await run(engine))).toMatchObject({
      ...{ columns_documented: 'warn', columns_switched_off: 'warn' },
      ...{ columns_tested: 'fail', columns_contracted: 'fail', columns_strict: 'fail' },
    });
  });

  test("freshness is judged by the latest record, and a time without a zone is UTC whatever the run's", async () => {
    const tables = {
      fresh: [`${hoursAgo(100)}\n${hoursAgo(1)}`, '', 'pass'],
      late: [hoursAgo(3), '', 'warn'],
      stale: [hoursAgo(25), '', 'fail'],
      east: [`${hoursAgo(-2)}+05:00`, '', 'warn'],
      west: [`${hoursAgo(6)}-05:00`, '', 'pass'],
      lenient: [hoursAgo(25), 'config: { freshness: { error_after: null } }', 'warn'],
      strict: [hoursAgo(1), 'freshness: { error_after: { count: 30, period: minute } }', 'fail'],
      filtered: [hoursAgo(1), 'config: { freshness: { filter: 1 = 0 } }', 'fail'],
      exempt: [hoursAgo(25), 'config: { freshness: null }'],
      unknown: [hoursAgo(1), 'loaded_at_field: null', 'error'],
    };
    const { run } = await project({
      'models/s.yml': `sources:
  - name: raw
    loaded_at_field: loaded
    config: { freshness: { warn_after: { count: 2, period: hour }, error_after: { count: 1, period: day } } }
    tables: [${Object.entries(tables).map(([name, [, more]]) => `{ name: ${name}, ${more} }`)}]`,
      ...Object.fromEntries(Object.entries(tables).map(([name, [rows]]) => [`raw/${name}.csv`, `loaded\n${rows}\n`])),
    });
    const expected = Object.entries(tables).filter(([, [, , status]]) => status);
    expect(statuses(await run(engine, { freshness: true, timezone: 'America/Chicago' }))).toEqual(
      Object.fromEntries(expected.map(([name, [, , status]]) => [`source_freshness_raw_${name}`, status])),
    );
  });
});

describe('run_results.json', () => {
  const files = {
    'seeds/countries.csv': 'id\n1\n1\n',
    'seeds/s.yml': 'seeds: [{ name: countries, columns: [{ name: id, data_tests: [unique] }, { name: old }] }]',
    'tests/lone.sql': 'select 1 where false',
    'dbt_project.yml': 'name: shop',
  };

  test("has dbt's ids, and result: selects by it", async () => {
    const { rules, run } = await project(files);
    const runResults = join(rules, 'target/run_results.json');
    const summary = await run('files', { runResults });
    const { metadata, results } = JSON.parse(readFileSync(runResults, 'utf8'));
    const manifest = JSON.parse(readFileSync('test/config/fixtures/shop/manifest.json', 'utf8'));
    expect(metadata.invocation_id).toBe(summary.processing_id);
    expect(
      results.map(({ unique_id, status, failures }) => [manifest.nodes[unique_id]?.name, status, failures]),
    ).toEqual([
      ['unique_countries_id', 'fail', 1],
      ['lone', 'pass', 0],
    ]);

    const state = join(rules, 'target');
    expect(statuses(await run('source', { select: 'result:fail', state }))).toHaveProperty('unique_countries_id');
    expect(await run('files', { select: 'result:error', state })).toMatchObject({ status: 'pass', results: [] });
    await expect(run('files', { select: 'result:error', state, valid: join(rules, 'v') })).rejects.toThrow('no test');
  });

  test('is not published by a run that fails to finish, and overwrites no input', async () => {
    const { rules, run } = await project(files);
    const runResults = join(rules, 'out.json');
    await expect(run('files', { runResults, attributes: ['absent'] })).rejects.toThrow('absent');
    expect(existsSync(runResults)).toBe(false);
    await expect(run('files', { runResults: join(rules, 'seeds/countries.csv') })).rejects.toThrow('input');
  });
});
