import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loadRules } from '../../src/config/load-rules.js';
import { loadFolder, onColumn, rulesFolder } from './rules-folder.js';

const namesOf = (list) => list.map(({ name }) => name);
const model = (name, rest = '') => `{ name: ${name}, columns: [{ name: id, tests: [unique] }], ${rest} }`;

test('a directory yields only its own properties files', async () => {
  const stray = `models: [${model('stray')}]`;
  const folder = rulesFolder({
    'a/schema.yaml': onColumn('unique'),
    ...Object.fromEntries(
      ['target', 'dbt_packages', 'node_modules', '.git', 'other'].map((name) => [`${name}/s.yml`, stray]),
    ),
    'other/dbt_project.yml': 'name: other',
    'compose.yml': 'models:\n  llm: { model: x }\nsources: [a]',
    'chart.yml': '{{ not: yaml ]',
    'tests/generic/g.sql': '{% test g(model) %}{% endtest %}',
  });
  symlinkSync(folder, join(folder, 'a/loop'));
  expect(namesOf((await loadRules(folder)).tests)).toEqual(['unique_t_c']);
});

test('a broken properties file in a directory is never passed over', async () => {
  await expect(loadFolder({ 'a.yml': onColumn('unique'), 'b.yml': 'models:\n  - name: [' })).rejects.toThrow(
    /b\.yml:2: /,
  );
});

test('dbt_project.yml gives the name, the paths and the variables', async () => {
  const folder = rulesFolder({
    'dbt_project.yml':
      'name: shop\nmodel-paths: [m]\ntest-paths: [checks]\nvars: { a: 1, b: 1, c: 1, shop: { b: 2, c: 2 } }',
    'm/s.yml': onColumn(`accepted_values: { values: ["{{ var('a') }}", "var('b')", "{{ var('c') }}"] }`),
    'elsewhere/s.yml': `models: [${model('stray')}]`,
    'checks/one.sql': 'select 1',
    'tests/two.sql': 'select 2',
  });
  for (const vars of [{ c: 3 }, '{c: 3}']) {
    const { name, tests, path } = await loadRules(join(folder, 'dbt_project.yml'), { vars });
    expect([name, path]).toEqual(['shop', folder]);
    expect(namesOf(tests)).toEqual(['accepted_values_t_c___var_a___var_b____var_c_', 'one']);
    expect(tests[0].shape.accepted).toEqual(['1', '2', '3']);
  }
});

test("in dbt_project.yml, a default beats that file's own variable, as in dbt", async () => {
  const files = {
    'dbt_project.yml': `name: p\nvars: { n: 7 }\ndata_tests: { +error_if: "> {{ var('n', 3) }}", +warn_if: "> {{ var('n') }}" }`,
    'models/s.yml': onColumn('unique'),
  };
  expect((await loadFolder(files)).tests).toMatchObject([{ errorIf: '> 3', warnIf: '> 7' }]);
  expect((await loadFolder(files, { vars: { n: 9 } })).tests).toMatchObject([{ errorIf: '> 9', warnIf: '> 9' }]);
});

test('tags add up from the project, the tables, the column and the test', async () => {
  const { tests } = await loadFolder({
    'dbt_project.yml': 'name: p\nmodels: { p: { sub: { +tags: folder } } }\ntests: { +tags: [tree] }',
    'models/sub/t.sql': "{{ config(tags=['sql']) }} select {{ some_macro() }}",
    'models/s.yml':
      'models: [{ name: t, config: { tags: model }, columns: [{ name: c, tags: [column], tests: [unique: { tags: own }] }] }]',
  });
  expect(tests[0].tags.toSorted()).toEqual(['column', 'folder', 'model', 'own', 'sql', 'tree']);
});

test('a disabled table takes with it every test that reads it', async () => {
  const { tests, tables } = await loadFolder({
    'dbt_project.yml': 'name: p\nmodels: { p: { old: { +enabled: false } } }\nseeds: { +enabled: false }',
    'models/old/s.yml': `models: [${model('a')}, ${model('b', 'config: { enabled: true }')}]`,
    'models/c.sql': "{{ config(enabled=var('c', false)) }}",
    'models/s.yml': `models: [${model('c')}]`,
    'tests/reads_a.sql': "select * from {{ ref('a') }}",
    'tests/reads_unknown.sql': "select * from {{ ref('unknown') }}",
  });
  expect([namesOf(tests), namesOf(tables)]).toEqual([
    ['unique_b_id', 'reads_unknown'],
    ['b', 'unknown'],
  ]);
});

test('a seed takes its column types from the project and its properties', async () => {
  const { tables } = await loadFolder({
    'dbt_project.yml':
      'name: p\nseeds: { p: { +column_types: { day: date }, geo: { zips: { +column_types: { zip: text } } } } }',
    'seeds/geo/zips.csv': 'zip',
    'seeds/s.yml':
      'seeds: [{ name: s, config: { delimiter: ";", column_types: { id: date } }, columns: [{ name: ID }] }]',
    'tests/q.sql': "select * from {{ ref('zips') }}",
  });
  const described = ({ name, type, optional }) => `${name} ${type.kind}${optional ? '?' : ''}`;
  expect(tables.map(({ columns }) => columns.map(described))).toEqual([
    ['ID date', 'day date?'],
    ['day date?', 'zip text'],
  ]);
  expect(tables[0].reading).toEqual({ delimiter: ';' });
});

test("a source's table is qualified only where its name is taken", async () => {
  const { tests, tables } = await loadFolder({
    's.yml': `sources: [{ name: raw, database: lake, tables: [${model('orders', 'identifier: o')}, ${model('users')}] }]
models: [{ name: orders, tests: [relationships: { column_name: id, to: "source('raw', 'orders')", field: id }] }]`,
  });
  expect(tests.map(({ name, table }) => [name, table])).toEqual([
    ['source_unique_raw_orders_id', 'raw.orders'],
    ['source_unique_raw_users_id', 'users'],
    ['relationships_orders_id__id__source_raw_orders_', 'orders'],
  ]);
  expect(tests[2].shape.parent.table).toBe('raw.orders');
  expect(tables[0].relation).toEqual({ database: 'lake', schema: 'raw', name: 'o' });
});

test('each version of a model is a table', async () => {
  const versions =
    'versions: [{ v: 1, columns: [{ name: id }] }, { v: 2, columns: [{ include: all, exclude: [id] }, { name: k, tests: [not_null] }] }]';
  const { tests } = await loadFolder({
    's.yml': `models: [${model('m', versions)}]`,
    'tests/latest.sql': "select * from {{ ref('m') }}",
    'tests/pinned.sql': "select * from {{ ref('m', v=1) }}",
  });
  expect(tests.map(({ name, table }) => `${name} ${table}`)).toEqual([
    'unique_m_v1_id m_v1',
    'not_null_m_v2_k m_v2',
    'latest m_v2',
    'pinned m_v1',
  ]);
});

test('the manifest says where tables are', async () => {
  const node = { resource_type: 'model', package_name: 'p', name: 't', database: 'd', schema: 's', alias: 'a' };
  const files = (manifest) => ({
    'dbt_project.yml': 'name: p',
    'models/s.yml': onColumn('unique'),
    'target/manifest.json': manifest,
  });
  const manifest = JSON.stringify({ nodes: { a: node, b: { ...node, package_name: 'other', schema: 'x' } } });
  expect((await loadFolder(files(manifest))).tables[0].relation).toEqual({ database: 'd', schema: 's', name: 'a' });
  expect((await loadFolder(files('{'))).notices).toEqual([expect.stringContaining('manifest is ignored')]);
  expect((await loadFolder(files('{'), { manifest: false })).notices).toEqual([]);
});

test("a project's own macro is not mistaken for the built-in test", async () => {
  const { tests } = await loadFolder({
    's.yml': onColumn('unique', 'not_null'),
    'macros/m.sql': '{% test unique(model, column_name) %}select 1{% endtest %}{# {% test not_null(model) %} #}',
  });
  expect(tests.map(({ shape }) => shape)).toMatchObject([{ kind: 'query' }, { kind: 'row' }]);
});
