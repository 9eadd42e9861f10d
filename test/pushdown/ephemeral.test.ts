import { hash } from 'node:crypto';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runTests } from '../../src/run/run-tests.js';
import { scratch } from '../support/cli.js';
import { inDuckdb } from '../support/duckdb-file.js';
import {
  createRawOrders,
  EPHEMERAL_FAILURES,
  EPHEMERAL_PROJECT,
  inlinesEphemeralModels,
} from './support/ephemeral-suite.js';
import { scratchFolder } from './support/source.js';

const folder = scratchFolder();
inlinesEphemeralModels(() => `duckdb:${join(folder, 'source.duckdb')}`);

test('a compiled script inlines them too', async () => {
  const { run, path } = scratch(EPHEMERAL_PROJECT);
  await createRawOrders(`duckdb:${path('db.duckdb')}`, 'analytics');
  const script = run(['compile', '--dialect', 'duckdb']).stdout.replace(/COMMIT;\s*$/, '');
  const verdicts = await inDuckdb(path('db.duckdb'), script);
  expect(Object.fromEntries(verdicts.map((row) => [row.test_name, row.failures]))).toMatchObject(EPHEMERAL_FAILURES);
});

test("dbt's compiled code stands in for Jinja that can't be rendered, until the model changes", async () => {
  const code = "{{ config(materialized='ephemeral') }} select {{ adapter.absent() }} as id";
  const node = {
    ...{ resource_type: 'model', package_name: 'shop', name: 'm', original_file_path: 'models/m.sql' },
    checksum: { name: 'sha256', checksum: hash('sha256', code) },
    config: { materialized: 'ephemeral' },
    compiled_code: 'select 1 as id union all select 1',
  };
  const { folder, path, write } = scratch({
    'dbt_project.yml': 'name: shop',
    'models/m.sql': code,
    'models/schema.yml':
      'models: [{name: m, constraints: [{type: unique, columns: [id]}], config: {contract: {enforced: true}}}]',
    'target/manifest.json': JSON.stringify({ metadata: { adapter_type: 'duckdb' }, nodes: { 'model.shop.m': node } }),
  });
  await inDuckdb(path('db.duckdb'), 'select 1');
  const status = async () => (await runTests({ rules: folder, source: `duckdb:${path('db.duckdb')}` })).summary.status;
  expect(await status()).toBe('fail');
  write('models/m.sql', `${code}, 2 as other`);
  expect(await status()).toBe('error');
});
