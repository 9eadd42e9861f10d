import { expect, it } from 'vitest';
import { runTests } from '../../../src/run/run-tests.js';
import { scratch } from '../../support/cli.js';
import { outcomeOf } from './compare.js';
import { createTables, run } from './source.js';

const EPHEMERAL = "{{ config(materialized='ephemeral') }}";

export const EPHEMERAL_PROJECT = {
  'dbt_project.yml': 'name: shop\nmodels: {shop: {staging: {+materialized: ephemeral}}}',
  'models/raw.sql': "{{ config(alias='raw_orders') }} select 1",
  'models/staging/paid.sql':
    "with kept as (select * from {{ ref('raw') }}) select * from kept where total > {{ var('least', 0) }} -- paid",
  'models/large.sql': `${EPHEMERAL} select id, total from {{ ref('paid') }} where {{ ref('paid') }}.total > 5`,
  'tests/both.sql':
    "with mine as (select id from {{ ref('large') }}) select id from mine join {{ ref('paid') }} using (id)",
  'models/schema.yml': `
models:
- name: large
  columns:
  - {name: id, constraints: [type: primary_key], data_tests: [not_null, unique: {name: key}]}
  - {name: total, data_tests: [dbt_utils.accepted_range: {name: range, max_value: 10, config: {store_failures_as: view}}]}
  data_tests:
  - dbt_utils.equal_rowcount: {name: counts, compare_model: "ref('paid')"}
- name: paid
  data_tests:
  - relationships: {name: parent, column_name: id, to: "ref('large')", field: id}
`,
};

export const EPHEMERAL_FAILURES = { key: 0, range: 1, counts: 1, parent: 1, both: 2 };

export function createRawOrders(url, schema) {
  const columns = ['id', 'total'].map((name) => [name, 'integer']);
  return createTables(url, schema, [
    { name: 'raw_orders', columns, rows: [0, 3, 7, 20].map((total, id) => [id, total]) },
  ]);
}

/** @param url Gives the database's URL, once the tests run. */
export function inlinesEphemeralModels(url) {
  it('inlines ephemeral models, nested too, as tested tables, as parents and in singular tests', async () => {
    await createRawOrders(url(), 'inlined');
    const options = { rules: scratch(EPHEMERAL_PROJECT).folder, source: url(), schema: 'inlined', store: true };
    const { summary, rows } = await outcomeOf(options);
    const failures = Object.fromEntries(
      summary.results.map((result) => [result.name, result.failures ?? result.message]),
    );
    expect(failures).toMatchObject(EPHEMERAL_FAILURES);
    expect(rows.filter((row) => row.RULE_NAME === 'range')).toMatchObject([{ RECORD_ID: '3', INVALID_VALUE: '20' }]);
    expect(await run(url(), 'select id from inlined_dbt_test__audit.range')).toEqual([['3']]);
  });

  it('says why an ephemeral model can not be inlined, and runs the other tests', async () => {
    await createRawOrders(url(), 'broken_models');
    const models = {
      circle: "select * from {{ ref('circle') }}",
      macro: 'select {{ absent() }} as id',
      refused: "select absent as id from {{ ref('raw') }}",
      writes: 'select 1 as id; drop table broken_models.raw_orders',
      sound: "select id from {{ ref('raw') }}",
    };
    const { folder } = scratch({
      'dbt_project.yml': 'name: shop',
      'models/raw.sql': EPHEMERAL_PROJECT['models/raw.sql'],
      ...Object.fromEntries(Object.entries(models).map(([name, sql]) => [`models/${name}.sql`, EPHEMERAL + sql])),
      'models/schema.yml': `models: [${Object.keys(models).map((name) => `{name: ${name}, data_tests: [unique: {column_name: id}]}`)}]`,
    });
    const { summary } = await runTests({ rules: folder, source: url(), schema: 'broken_models' });
    expect(summary.results.map(({ status, message }) => message ?? status)).toEqual([
      expect.stringContaining('reads itself'),
      expect.stringMatching(/macro\.sql:1.*absent/),
      expect.stringMatching(/refused the ephemeral model refused.*absent/),
      expect.stringContaining('may only read'),
      'pass',
    ]);
  });
}
