import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { DuckDBInstance } from '@duckdb/node-api';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { applySelection, selectTests } from '../../src/config/select-tests.js';
import { runTests } from '../../src/run/run-tests.js';
import { loadFolder, onColumn, rulesFolder } from '../config/rules-folder.js';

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
    const latest = (sql) => `config: { loaded_at_query: "select ${sql} from {{ this }}" }`;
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
      asked_fresh: [hoursAgo(1), latest('max(loaded)'), 'pass'],
      asked_late: [`${hoursAgo(3)}\n${hoursAgo(1)}`, latest('min(loaded)'), 'warn'],
      asked_stale: [hoursAgo(50), latest('cast(loaded as date)'), 'fail'],
      asked_east: [`${hoursAgo(-2)}+05:00`, latest('max(loaded)'), 'warn'],
      asked_null: [hoursAgo(1), latest('max(loaded) filter (false)'), 'fail'],
      asked_many: [`${hoursAgo(1)}\n${hoursAgo(50)}`, latest('loaded'), 'error'],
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

describe('in place of dbt test', () => {
  afterEach(() => vi.unstubAllEnvs());
  const POSITIVE = '\n{% test positive(model, column_name) %}from {{ model }} where {{ column_name }} < 1{% endtest %}';
  const withTests = (tests, files = {}) =>
    project({
      'seeds/t.csv': 'id,email\n0,ann@example.com\n',
      'seeds/s.yml': `seeds: [{ name: t, columns: [{ name: id, data_tests: [${tests}] }] }]`,
      'macros/m.sql': POSITIVE,
      ...files,
    });

  test.each([
    ['flags: { warn_error: true }', {}, 'fail'],
    ['flags: { warn_error: true }', { DBT_WARN_ERROR: 'false' }, 'warn'],
    ['', { DBT_WARN_ERROR: '1' }, 'fail'],
    ['', { DBT_ENGINE_WARN_ERROR: '1', DBT_WARN_ERROR: '0' }, 'fail'],
    ['', { DBT_WARN_ERROR_OPTIONS: '{"error": ["LogTestResult"]}' }, 'fail'],
    ['flags: { warn_error_options: { include: all } }', {}, 'fail'],
    ['flags: { warn_error_options: { error: all, warn: [LogTestResult] } }', {}, 'warn'],
    ['flags: { warn_error_options: { error: [NoNodesForSelectionCriteria] } }', {}, 'warn'],
  ])('with %j and %j, a warning is %s', async (flags, variables, status) => {
    for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
    const rules = rulesFolder({
      'dbt_project.yml': `name: p\n${flags}`,
      'seeds/t.csv': 'c\n1\n1\n',
      'seeds/s.yml': onColumn('unique: { severity: warn }'),
    });
    expect((await runTests({ rules, inputs: [rules] })).summary.status).toBe(status);
  });

  test('tests are found under the older names of the paths, and beside analyses', async () => {
    const { tests } = await loadFolder({
      'dbt_project.yml': 'name: p\nsource-paths: [sql]\ndata-paths: [data]',
      'sql/a.sql': 'select 1',
      'sql/a.yml': 'models: [{ name: a, columns: [{ name: id, tests: [unique] }] }]',
      'data/b.csv': 'id\n',
      'data/b.yml': 'seeds: [{ name: b, columns: [{ name: id, tests: [unique] }] }]',
      'analyses/c.yml': 'sources: [{ name: s, tables: [{ name: c, columns: [{ name: id, tests: [unique] }] }] }]',
    });
    expect(tests.map(({ table }) => table)).toEqual(['a', 'b', 'c']);
  });

  test("a version's config adds to its model's, and a model may be tagged by its own path", async () => {
    const suite = await loadFolder({
      'dbt_project.yml': 'name: p',
      'models/marts/a_v1.sql': '{{ config(tags=[model.fqn[1]]) }} select 1',
      'models/a.yml': `models: [{ name: a, config: { tags: [daily], meta: { owner: sales } },
        columns: [{ name: id, tests: [unique] }], versions: [{ v: 1, config: { tags: [old], meta: { tier: 2 } } }] }]`,
    });
    expect(selectTests(suite, { select: 'tag:daily,tag:old,tag:marts,config.meta.owner:sales' })).toHaveLength(1);
  });

  test("a test that walks dbt's graph finds what it looks for", async () => {
    const truths = [
      "a.schema == target.schema and graph.nodes['seed.p.t'].relation_name == ref('t') | string",
      "'select *' in a.raw_code and a.refs[0].name == 't' and a.sources == [['raw', 'u']]",
      "a.columns.id.meta.pii and a.columns.id.tags == ['key'] and a.group == 'sales' and a.contract.enforced == false",
      "graph.nodes.values() | selectattr('attached_node', 'equalto', a.unique_id) | list | length == 1",
      "graph.sources['source.p.raw.u'].source_meta.team == 'data' and 'audit' in model.tags",
    ];
    const { run } = await withTests('unique', {
      'models/a.sql': "select * from {{ ref('t') }}, {{ source('raw', 'u') }}",
      'models/s.yml': `sources: [{ name: raw, meta: { team: data }, tables: [{ name: u }] }]
models: [{ name: a, config: { group: sales }, columns: [{ name: id, tests: [unique], config: { meta: { pii: true }, tags: key } }] }]`,
      'tests/walk.sql': `{{ config(tags='audit') }}{% set a = graph.nodes['model.p.a'] %}
        select 1 from {{ ref('t') }} where {% if execute %}${truths.map((truth) => `{{ ${truth} }}`).join(' and ')}{% endif %}`,
    });
    expect(statuses(await run('files', { select: 'walk' }))).toMatchObject({ walk: 'fail' });
  });

  test.each([
    [{ 'dbt_project.yml': 'name: p\non-run-start: "set x = 1"' }, 'the on-run-start hooks are not run'],
    [{ 'macros/f.sql': '{% macro collect_freshness() %}{% endmacro %}' }, 'collect_freshness is not used'],
    [
      { 'packages.yml': 'packages: [{ local: a }, { local: b }]', 'dbt_packages/a/dbt_project.yml': 'name: a' },
      'some packages are not installed',
    ],
    [
      {
        'selectors.yml':
          'selectors: [{ name: s, default: true, definition: { union: [t, "tag:dialy", exclude: [x]] } }]',
      },
      'tag:dialy matches nothing',
    ],
  ])('%j gets a notice', async (files, notice) => {
    const suite = await loadFolder(
      { 'dbt_project.yml': 'name: p', 'seeds/s.yml': onColumn('unique'), ...files },
      { freshness: true },
    );
    const notices = applySelection(suite, {}).notices.filter((each) => !each.includes('the default in'));
    expect(notices).toEqual([expect.stringContaining(notice)]);
  });

  test("a mistake in a custom test's SQL names the test's line once, and its macro's", async () => {
    const { run } = await withTests('positive: { name: sql, where: nope }, absent: { name: macro }');
    for (const engine of ['files', 'source']) {
      const [sql, macro] = (await run(engine)).results.map(({ message }) => message);
      expect(sql).toMatch(/s\.yml:1: .*nope.* \(in the SQL of positive, at .*m\.sql:2\)/s);
      expect(macro.match(/s\.yml:1/g)).toHaveLength(1);
    }
  });

  test('a masked table stays masked where a test names it without ref()', async () => {
    const { rules, run } = await withTests('unique', {
      'seeds/s.yml': 'seeds: [{ name: t, columns: [{ name: email, meta: { rowgate: { mask: true } } }] }]',
      'tests/rows.sql': 'select email from analytics.t',
      'tests/refused.sql': 'select cast(email as integer) from analytics."t"',
      'tests/fetched.sql': `{% if execute %}{% set email = run_query('select email from analytics.t')[0][0] %}
        {{ print(email) }}{% endif %} select '{{ email }}' as found`,
    });
    const exported = join(rules, 'invalid.jsonl');
    const summary = await run('source', { export: exported });
    expect(statuses(summary)).toEqual({ rows: 'fail', refused: 'error', fetched: 'fail' });
    expect(JSON.stringify(summary) + readFileSync(exported, 'utf8')).not.toContain('ann@');
  });

  test.each(['ROWGATE_MASK_KEY', 'PGPASSWORD', 'SNOWFLAKE_TOKEN'])('a macro may not read %s', async (name) => {
    vi.stubEnv(name, 'hush');
    const { tests } = await loadFolder({ 'tests/a.sql': `select '{{ env_var("${name}") }}'` });
    expect(tests[0].shape.reason).toContain(`${name} is a secret`);
  });

  test('the gate says which generic tests hold back no record', async () => {
    const { rules, run } = await withTests('positive, unique');
    const { notices } = await run('files', { inputs: [join(rules, 'seeds/t.csv')], invalid: join(rules, 'no.csv') });
    expect(notices).toEqual([expect.stringMatching(/holds back no record.*: positive_t_id\.$/)]);
  });
});
