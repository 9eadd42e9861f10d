import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loadRules } from '../../../src/config/load-rules.js';
import { dialectFor } from '../../../src/databases/registry.js';
import { compileScript } from '../../../src/pushdown/script.js';
import { newIdentity } from '../../../src/run/defaults.js';
import { listTests } from '../../../src/run/list-tests.js';
import { runTests } from '../../../src/run/run-tests.js';
import { sqlSettingsOf } from '../../../src/run/sql-settings.js';
import { onColumn, rulesFolder } from '../../config/rules-folder.js';
import { keepsMaskedValuesFromMacros, runsMacros } from '../../pushdown/support/macros-suite.js';

runsMacros(() => undefined);
keepsMaskedValuesFromMacros(() => undefined);

/** A project with the table `t`, and a singular test for each entry of `tests`. */
const project = (tests, files = {}) =>
  rulesFolder({
    'dbt_project.yml': 'name: p\nvars: {most: 2, p: {scoped: 3}, other: {scoped: 4}, off: "{{ false }}"}',
    't.csv': 'c\n1\n2\n',
    ...Object.fromEntries(Object.entries(tests).map(([name, sql]) => [`tests/${name}.sql`, sql])),
    ...files,
  });

async function resultsOf(rules, options = {}) {
  const { summary } = await runTests({ rules, inputs: [join(rules, 't.csv')], ...options });
  return Object.fromEntries(summary.results.map((result) => [result.name, result]));
}

test("the context gives what dbt's does", async () => {
  const values = [
    ["var('most') + var('scoped')", '5'],
    ["var('off') is string and var.has_var('most')", 'True'],
    ['[target.name, target.type, adapter.type(), project_name, flags.WHICH] | join(" ")', 'ci duckdb duckdb p test'],
    ["this.name ~ model.resource_type ~ config.get('severity') ~ config.meta_get('k')", 'factstestwarnv'],
    ["ref('t').include(database=false) | string | replace('\"', '')", 'analytics.t'],
    ["ref('t') is mapping and builtins.ref('t') == ref('t')", 'True'],
    ["api.Relation.create(schema='s', identifier='x').incorporate(path={'schema': 'u'}).quote(schema=false)", 'u."x"'],
    ["load_relation(ref('t')).is_table ~ ' ' ~ adapter.get_relation('memory', 'analytics', 'nothing')", 'True None'],
    ["adapter.get_columns_in_relation(ref('t')) | map(attribute='is_integer') | list | length", '1'],
    ["tojson(fromjson('{\"a\": [1, 2.5]}')) ~ fromjson('{', 7)", '{"a": [1, 2.5]}7'],
    ["fromyaml('a: [1, yes]').a ~ fromyaml(toyaml({'k': 1})).k", '[1, True]1'],
    ['zip([1, 2], [3, 4]) | list ~ set([1, 1]) ~ zip(1, 2)', '[(1, 3), (2, 4)]{1}None'],
    ['run_started_at.year == modules.datetime.datetime.utcnow().year and invocation_id | length > 8', 'True'],
    ["context['own']() ~ p.own() ~ render('{{ 1 + 1 }}')", 'minemine2'],
  ];
  const wrong = values.map(
    ([jinja, text], at) => `{% if (${jinja}) | string != ${JSON.stringify(text)} %}${at} {% endif %}`,
  );
  const facts = `{{ config(severity='warn', meta={'k': 'v'}) }}{% do ref('t') %}
    select '{% if execute %}${wrong.join('')}{% endif %}' as wrong`;
  const rules = project({ facts }, { 'macros/m.sql': '{% macro own() %}mine{% endmacro %}' });
  const { summary, samples } = await runTests({ rules, inputs: [join(rules, 't.csv')], target: 'ci' });
  expect(summary.results).toMatchObject([{ status: 'warn' }]);
  expect(samples[0][0].INVALID_VALUE).toBe('');
});

test("SQL that was written for PostgreSQL gives PostgreSQL's answer", async () => {
  const truths = [
    "regexp_like('a\nB', 'A.b', 'i') and not regexp_like('ab', '^b') and regexp_count('abab', 'b') = 2",
    "regexp_substr('ab', 'x') is null and btrim('xax', 'x') = 'a' and initcap('o''neil éVA-x1y') = 'O''Neil Éva-X1y'",
    'num_nulls(1, null, null) = 2 and num_nonnulls(1, null) = 1 and div(-7.5, 2) = -3',
    String.raw`'a_b' like 'a\_b' and 'axb' not ilike 'A\_b' and 'a\b' like 'a\b' escape '!' and 'a\b' like 'a\' || '%'`,
    "'200' similar to '2%' and 'a\nb' similar to '(a|b)__' and 'axb' not similar to 'a.b' and '$_' similar to '$[_%]'",
    String.raw`'x' not similar to '[[:digit:]_]' and 'a%' similar to 'a\%' and 'ab' not similar to 'a\%' and 'abc' similar to 'a.*'`,
    'cast(16777217 as float) > 16777216::float and (select every(x > 0) from range(1, 3) as r(x))',
  ];
  const { q } = await resultsOf(project({ q: `select * from {{ ref('t') }} where ${truths.join(' and ')}` }));
  expect(q.failures ?? q.message).toBe(2);
});

test('a macro that goes wrong costs only its own test, and the error says where', async () => {
  const from = "select * from {{ ref('t') }}";
  const atRun = (jinja) => `${from} {% if execute %}{% do run_query('select 1') %}${jinja}{% endif %}`;
  const errors = {
    endless: [`${from} {{ again() }}`, /m\.sql:2: macros call each other more than \d+ deep.*in macro again/],
    raised: [atRun('{{ refuse() }}'), /m\.sql:4: no way \(in macro refuse, called from \S+raised\.sql:1\)/],
    asking: [
      atRun("{% do ('x' * 9000000).count('y') %}{% for _ in range(99) %}{% do run_query('select 1') %}{% endfor %}"),
      /too often/,
    ],
    fetching: [
      atRun("{% do run_query('select ' ~ 'null, ' * 99 ~ '1 from range(11000)') %}"),
      /at most 1000000 values/,
    ],
    writing: [atRun("{% do run_query('create table u as select 1') %}"), /writing\.sql:1: .*one SELECT/],
    dropping: [atRun('{% do adapter.drop_relation(this) %}'), /may only read/],
    reading: [atRun(`{% do run_query("select * from read_text('t.csv')") %}`), /Permission Error/],
    late: [atRun("{{ ref('u') }}"), /depends_on: \{\{ ref\('u'\) \}\}/],
    elsewhere: [atRun("{{ adapter.get_relation('memory', 'raw', 'x') }}"), /no telling what raw\.x is/],
    catalog: [`${from}, information_schema.columns`, /files have none/],
    foreign: [`${from} where made_up(c)`, /made_up/],
  };
  const rules = project(
    { ...Object.fromEntries(Object.entries(errors).map(([name, [sql]]) => [name, sql])), fine: from },
    {
      'macros/m.sql':
        "{% macro again() %}\n{{ again() }}{% endmacro %}\n{% macro refuse() %}\n{{ exceptions.raise_compiler_error('no way') }}{% endmacro %}",
    },
  );
  const results = await resultsOf(rules);
  expect(results.fine.failures).toBe(2);
  for (const [name, [, message]] of Object.entries(errors))
    expect(results[name]).toMatchObject({ status: 'error', message: expect.stringMatching(message) });
  const skipping = await resultsOf(rules, { skipUnrunnable: true, select: 'fine raised elsewhere catalog foreign' });
  const skipped = Object.values(skipping).filter(({ status }) => status === 'skipped');
  expect(skipped.map(({ name }) => name)).toEqual(['catalog', 'elsewhere', 'foreign']);
});

const GENERIC = {
  'models/s.yml': onColumn(
    'small: {name: small, store_failures_as: view}',
    'asks: {name: asks}',
    'refuses: {name: refuses}',
  ),
  'macros/m.sql': `{% test small(model, column_name) %}select * from {{ model }} where {{ dbt.hash(column_name) }} > ''{% endtest %}
    {% test asks(model, column_name) %}select {{ adapter.get_columns_in_relation(model) | length }}{% endtest %}
    {% test refuses(model, column_name) %}{{ exceptions.raise_compiler_error('never') if execute }}{% endtest %}`,
};

test('without data, a test is runnable unless it is sure not to render', async () => {
  const { tests } = await listTests({ rules: project({}, GENERIC) });
  expect(tests.map(({ reason }) => reason)).toEqual([null, null, expect.stringContaining('never')]);
});

test("a script has a custom test in its own dialect, unless that needs the table's columns", async () => {
  const suite = await loadRules(project({}, GENERIC));
  const options = { ...sqlSettingsOf({}, newIdentity(suite)), dialect: dialectFor('bigquery'), exportName: 'p' };
  const { statements, broken } = await compileScript(suite, suite.tests, options);
  expect(statements.at(-1)).toContain('from `analytics`.`t` where to_hex(md5(cast(c as string)))');
  expect(broken.map(({ message }) => message)).toEqual([
    expect.stringContaining('--source'),
    expect.stringContaining('never'),
  ]);
});

test('a stored view holds the SQL that its macro gave', async () => {
  const rules = project({}, GENERIC);
  const { small } = await resultsOf(rules, { select: 'small', store: join(rules, 'store') });
  const { shape } = JSON.parse(readFileSync(small.stored.path, 'utf8')).definition.test;
  expect(shape).toMatchObject({ parts: ['select * from ', { table: 't' }, expect.stringContaining('md5')] });
  expect(shape.template).toBeUndefined();
});
