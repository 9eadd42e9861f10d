import { createHash } from 'node:crypto';
import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { loadRules } from '../../src/config/load-rules.js';
import { wildcardMatcher } from '../../src/config/select/wildcards.js';
import { applySelection, selectTests } from '../../src/config/select-tests.js';
import { loadFolder, rulesFolder } from './rules-folder.js';

// The project in fixtures/shop is model-written. Beside it are what dbt-core 1.11.7 listed for it, and part of its manifest.
const SHOP = 'test/config/fixtures/shop';
const MANIFEST = readFileSync(`${SHOP}/manifest.json`, 'utf8');
const LISTED = JSON.parse(readFileSync(`${SHOP}/dbt-ls.json`, 'utf8'));
const target = { name: 'pg', type: 'postgres', database: 'h_project', schema: 'main', profile_name: 'pg' };

/** A copy of the project. An edit is a file's text, a pair of texts to exchange, or null to delete the file. */
function shop(edits = {}) {
  const folder = rulesFolder({});
  cpSync(`${SHOP}/project`, folder, { recursive: true });
  for (const [name, edit] of Object.entries(edits)) {
    const path = join(folder, name);
    mkdirSync(dirname(path), { recursive: true });
    if (edit === null) rmSync(path);
    else writeFileSync(path, Array.isArray(edit) ? readFileSync(path, 'utf8').replaceAll(...edit) : edit);
  }
  return folder;
}
const withManifest = (edits, options?) => loadRules(shop({ 'target/manifest.json': MANIFEST, ...edits }), options);
const namesOf = (tests) => tests.flatMap(({ name, rule }) => (rule === 'constraint' ? [] : name)).sort();
const aboutManifest = ({ notices }) => notices.filter((notice) => notice.includes('manifest.json'));
const relationOf = ({ tables }, table) => tables.find(({ name }) => name === table).relation;

test("without a manifest, the graph is dbt's", async () => {
  const { nodes, sources, exposures } = JSON.parse(MANIFEST);
  const theirs = Object.entries({ ...nodes, ...sources, ...exposures }).filter(([, node]) => node.config.enabled);
  const ours = (await loadRules(shop(), { target })).graph.nodes();
  const hasTable = (kind) => kind !== 'test' && kind !== 'exposure';
  const describeOurs = ({ id, kind, name, fqn, path, dependsOn, tags, relation }) => [
    id,
    [fqn, path, dependsOn.toSorted()],
    hasTable(kind) && [tags.toSorted(), relation?.schema ?? 'main', relation?.name ?? name],
  ];
  const describeTheirs = ([id, node]) => [
    id,
    [node.fqn, node.original_file_path, (node.depends_on?.nodes ?? []).toSorted()],
    hasTable(node.resource_type) && [(node.tags ?? []).toSorted(), node.schema, node.identifier ?? node.alias],
  ];
  expect(ours.map(describeOurs).sort()).toEqual(theirs.map(describeTheirs).sort());
});

test.each(LISTED.variants)('selects what dbt ls does, after the edits $edits', async ({ edits, selections }) => {
  const suite = await loadRules(shop(edits), { target });
  for (const [selection, places] of selections) {
    const expected = places.split(' ').flatMap((place) => LISTED.names[place] ?? []);
    // A new node counts as modified in every way. In dbt it has modified macros only if it calls one.
    if (selection.select === 'state:modified.macros' && 'tests/new.sql' in edits) expected.push('new');
    expect(namesOf(selectTests(suite, { ...selection, state: SHOP })), JSON.stringify(selection)).toEqual(
      expected.sort(),
    );
  }
});

test('a default selector applies only where nothing else is chosen, and says so', async () => {
  const edit = ['{name: a, ', `{name: a, default: "{{ (target.name == 'pg') | as_bool }}", `];
  const folder = shop({ 'selectors.yml': edit });
  const suite = await loadRules(folder, { target });
  const { tests, notices } = applySelection(suite, {});
  expect(tests).toEqual(selectTests(suite, { select: 'tag:stg' }));
  expect(notices.at(-1)).toContain("those of 'a', the default");
  expect(namesOf(selectTests(suite, {}, false))).toContain('lone');
  expect(namesOf(selectTests(suite, { exclude: 'lone' }))).toContain('total');
  expect(namesOf(selectTests(await loadRules(folder), {}))).toContain('lone');
  expect(() => selectTests(suite, { selector: 'z' })).toThrow("has no selector 'z'");
  expect(() => selectTests(suite, { selector: 'a', select: 'lone' })).toThrow("can't go with --select");
  expect(() => selectTests(suite, { select: '+ordrs' })).toThrow("Did you mean '+orders'");
  expect(() => selectTests(suite, { select: 'state:new', state: folder })).toThrow('There is no manifest.json');
});

test('a metric selects the tests upstream of its measures', async () => {
  const suite = await loadRules(
    shop({
      'models/metrics.yml': `semantic_models: [{ name: users, model: "ref('stg_users')", measures: [{ name: heads }] }]
metrics:
  - { name: people, type_params: { measure: { name: heads } } }
  - { name: share, type_params: { numerator: people, denominator: people } }`,
    }),
  );
  expect(selectTests(suite, { select: '+metric:share' })).toEqual(selectTests(suite, { select: '+stg_users' }));
});

test('a pattern with many stars is matched without backtracking', () => {
  expect(wildcardMatcher(`${'*a'.repeat(40)}b`)('a'.repeat(200))).toBe(false);
});

describe('the manifest', () => {
  test('is current for the files that it was made from, whatever their times', async () => {
    const suite = await withManifest({});
    expect(aboutManifest(suite)).toEqual([]);
    expect(relationOf(suite, 'stg_orders')).toEqual({ database: 'h_project', schema: 'stage_staging', name: 'so' });
  });

  test.each([
    [{ 'models/marts/orders.sql': 'select 1' }, 'models/marts/orders.sql has changed'],
    [{ 'models/more.sql': 'select 1' }, 'it lacks models/more.sql'],
    [{ 'tests/lone.sql': null }, 'tests/lone.sql of shop is gone'],
    [{ 'macros/m.sql': ['/ 100', '/ 10'] }, 'the macro cents has changed'],
    [{ 'seeds/s.yml': ['[unique]', '[unique, not_null]'] }, 'it lacks the test not_null_countries_id'],
    [{ 'dbt_project.yml': ['[stg]', '[other]'] }, 'has other tags there'],
    [{ 'models/staging/src.yml': ['severity: warn', 'severity: error'] }, 'my_name has other thresholds'],
  ])('is stale after %j', async (edits, difference) => {
    expect(aboutManifest(await withManifest(edits))).toEqual([expect.stringContaining(difference)]);
  });

  test.each([
    ['the model has changed', { 'models/gq.sql': 'select 1 as id' }, {}],
    ["the project's vars have changed", { 'dbt_project.yml': ['api: rest', 'api: graphql'] }, {}],
    ['the run has other vars', {}, { vars: { api: 'graphql' } }],
  ])('hides no test where %s', async (_, edits, options) => {
    const suite = await withManifest(edits, options);
    expect(namesOf(suite.tests)).toContain('unique_gq_id');
    expect(aboutManifest(suite)).toEqual([expect.stringContaining('is stale')]);
  });

  test('keeps no tag that the files have dropped, since --exclude would hide tests by it', async () => {
    const suite = await withManifest({ 'dbt_project.yml': ['+tags: [stg], ', ''] });
    expect(namesOf(selectTests(suite, { exclude: 'tag:stg' }))).toContain('unique_stg_orders_id');
  });

  test('gives way to a profile that puts the tables elsewhere', async () => {
    const suite = await withManifest({}, { target: { ...target, schema: 'prod' } });
    expect([relationOf(suite, 'orders').schema, aboutManifest(suite).length]).toEqual([undefined, 1]);
  });

  test.each([
    ['can be worked out only by dbt', "{{ config(tags=[env_var('NOT_SET')], enabled=false) }}"],
    ['depends on a target that the run does not name', "{{ config(enabled=target.name == 'prod', tags=target.name) }}"],
  ])('gives the config that %s', async (_, sql) => {
    const checksum = { name: 'sha256', checksum: createHash('sha256').update(sql).digest('hex') };
    const node = { resource_type: 'model', package_name: 'p', name: 'm', original_file_path: 'models/m.sql', checksum };
    const { tests } = await loadFolder({
      'dbt_project.yml': 'name: p',
      'models/m.sql': `${sql}\n`,
      'models/s.yml': 'models: [{ name: m, columns: [{ name: id, data_tests: [unique] }] }]',
      'target/manifest.json': JSON.stringify({ nodes: { 'model.p.m': { ...node, tags: ['prod'] } } }),
    });
    expect(tests.map(({ tags }) => tags)).toEqual([['prod']]);
  });
});

test("a macro that fails in a model's config() drops no tag or alias in silence", async () => {
  const suite = await loadFolder({
    'dbt_project.yml': 'name: p',
    'macros/m.sql': "{% macro fails() %}{{ exceptions.raise_compiler_error('no') }}{% endmacro %}",
    'models/m.sql': "{{ config(tags=['hourly'], post_hook=fails(), alias='a') }} select 1",
    'models/s.yml': 'models: [{ name: m, columns: [{ name: id, data_tests: [unique] }] }]',
  });
  expect([suite.tests[0].tags, relationOf(suite, 'm').name]).toEqual([['hourly'], 'a']);
  expect(suite.notices).toEqual([expect.stringContaining("the config() of m can't be read in full")]);
});

test("a package's table with the name of one of the project's is qualified, and ref() tells them apart", async () => {
  const { tests } = await loadRules(
    shop({ 'models/contacts.sql': 'select 1', 'tests/lone.sql': "select 1 from {{ ref('crm', 'contacts') }}" }),
  );
  const tableOf = (name) => tests.find((each) => each.name === name).table;
  expect(['unique_contacts_id', 'lone', 'pkg'].map(tableOf)).toEqual(['crm.contacts', 'crm.contacts', 'contacts']);
});

describe('no test is left out in silence', () => {
  const IN_PROD = `"{{ (target.name == 'prod') | as_bool }}"`;
  const files = (more) => ({
    'dbt_project.yml': 'name: p\nvars: { is_on: true }',
    'models/m.sql': 'select 1',
    'models/s.yml': 'models: [{ name: m, columns: [{ name: id, data_tests: [unique] }] }]',
    ...more,
  });
  const withConfig = (config) => ({ 'models/s.yml': files({})['models/s.yml'].replace('unique', `unique: ${config}`) });

  test.each([
    [withConfig(`{ enabled: ${IN_PROD} }`), 'tests are left out'],
    [withConfig(`{ severity: "{{ 'error' if target.name == 'prod' else 'warn' }}" }`), 'tests only warn'],
    [{ 'models/m.sql': "{{ config(enabled=target.name == 'prod') }}" }, 'tests are left out'],
    [{ 'tests/a.sql': "{{ config(enabled=target.name == 'prod') }} select 1" }, 'tests are left out'],
  ])('for a target that the run does not name: %j', async (more, effect) => {
    expect((await loadFolder(files(more))).notices).toEqual([expect.stringContaining(effect)]);
    for (const name of ['prod', 'dev']) expect((await loadFolder(files(more), { target: name })).notices).toEqual([]);
  });

  test("the manifest enables a test that asks about the target, unless the run's is another", async () => {
    const given = files(withConfig(`{ enabled: ${IN_PROD} }`));
    const { id, name } = (await loadFolder(given, { target: 'prod' })).graph.nodes().at(-1);
    given['target/manifest.json'] = JSON.stringify({ nodes: { [id]: { name, resource_type: 'test' } } });
    expect(namesOf((await loadFolder(given)).tests)).toEqual([name]);
    expect((await loadFolder(given, { target: 'dev' })).tests).toEqual([]);
  });

  test.each([
    "{{ config(enabled=var('is_on')) }} select '{{ target.name }}'",
    "{{ config(enabled=var('is_on') or target.name == 'prod') }} select 1",
  ])('a manifest from before a variable changed does not disable %s', async (sql) => {
    const checksum = { name: 'sha256', checksum: createHash('sha256').update(sql).digest('hex') };
    const node = { resource_type: 'model', package_name: 'p', name: 'm', original_file_path: 'models/m.sql', checksum };
    const manifest = JSON.stringify({ nodes: {}, disabled: { 'model.p.m': [node] } });
    const { tests } = await loadFolder(files({ 'models/m.sql': sql, 'target/manifest.json': manifest }));
    expect(namesOf(tests)).toEqual(['unique_m_id']);
  });

  test.each([
    [{ 'packages.yml': 'packages: [{ package: dbt-labs/dbt_utils }]' }, []],
    [{ 'dependencies.yml': 'packages: [{ local: ../crm }]' }, ['dependencies.yml:1: the packages are not installed']],
    [
      { 'macros/m.sql': '\n{% materialization test, default %}{% endmaterialization %}' },
      ['m.sql:2: this materialization'],
    ],
  ])('for %j', async (more, notices) => {
    expect((await loadFolder(files(more))).notices).toEqual(notices.map((each) => expect.stringContaining(each)));
  });

  test('.dbtignore hides files as in dbt, where the last line that matches decides', async () => {
    const names = ['wip/a', 'wip/kept', 'b_old', 'B_OLD', 'c'];
    const { tests } = await loadFolder(
      files({
        '.dbtignore': '# tests/c.sql\r\ntests/wip/\r\n!kept.sql\r\n\r\n*_old.*\r\n',
        'models/s_old.yml': files({})['models/s.yml'],
        ...Object.fromEntries(names.map((name) => [`tests/${name}.sql`, 'select 1'])),
      }),
    );
    expect(namesOf(tests)).toEqual(['B_OLD', 'c', 'kept', 'unique_m_id']);
  });
});
