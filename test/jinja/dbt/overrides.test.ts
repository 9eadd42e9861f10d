import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runTests } from '../../../src/run/run-tests.js';
import { loadFolder, onColumn, rulesFolder } from '../../config/rules-folder.js';

const macro = (signature, body) => `{% macro ${signature} %}${body}{% endmacro %}`;
const installed = (name, macros) => ({
  [`dbt_packages/${name}/dbt_project.yml`]: `name: ${name}`,
  [`dbt_packages/${name}/macros/m.sql`]: macros,
});

/** A model-written stand-in for the package, with the same way of dispatching. */
const UTILS = installed(
  'dbt_utils',
  `{% test accepted_range(model, column_name, min_value=none, strict=false) %}
     {{ return(adapter.dispatch('test_accepted_range', 'dbt_utils')(model, column_name, min_value)) }}
   {% endtest %}
   ${macro('default__test_accepted_range(model, column_name, least)', 'select * from {{ model }} where {{ dbt.cast(column_name, "int") }} < {{ least }}')}`,
);
const RANGE = 'dbt_utils.accepted_range: {min_value: 2}';
const filesOf = (entry, macros, more = {}) => ({
  'dbt_project.yml': 'name: p',
  'models/s.yml': onColumn(entry),
  'macros/m.sql': macros,
  't.csv': 'c\n1\n2\n2\n',
  ...more,
});
const filter = (sql) => macro('get_where_subquery(relation)', sql);
const ONE_ROW = 'select 1 as one';

test.each([
  ['by name', 'unique', `{% test unique(model, column_name) %}${ONE_ROW}{% endtest %}`, {}, 'query', 1],
  [
    'not when dbt is named',
    'dbt.not_null',
    `{% test not_null(model, column_name) %}${ONE_ROW}{% endtest %}`,
    {},
    'row',
    0,
  ],
  ["by PostgreSQL's prefix", 'not_null', macro('postgres__test_not_null(model, column_name)', ONE_ROW), {}, 'query', 1],
  ["not by Snowflake's", 'not_null', macro('snowflake__test_not_null(model, column_name)', ONE_ROW), {}, 'row', 0],
  [
    'not by a package that is not searched',
    'not_null',
    '',
    installed('x', macro('default__test_not_null(m, c)', ONE_ROW)),
    'row',
    0,
  ],
  [
    'by a package that is searched',
    'not_null',
    '',
    {
      ...installed('x', macro('default__test_not_null(m, c)', ONE_ROW)),
      'dbt_project.yml': 'name: p\ndispatch: [{macro_namespace: dbt, search_order: [x, dbt]}]',
    },
    'query',
    1,
  ],
  ['not by an installed package itself', RANGE, macro('default__unrelated()', ''), UTILS, 'row', 1],
  [
    "not by a test of the project's with that name",
    RANGE,
    `{% test accepted_range(model) %}{% endtest %}`,
    UTILS,
    'row',
    1,
  ],
  ['through a macro that it calls', RANGE, macro('default__cast(field, type)', '0'), UTILS, 'query', 3],
  [
    'without its package',
    RANGE,
    macro('default__test_accepted_range(model, column_name, min_value, max_value=1)', 'select * from {{ model }}'),
    {},
    'query',
    3,
  ],
  [
    'by an argument that only the package knows',
    'dbt_utils.accepted_range: {min_value: 2, strict: true}',
    '',
    UTILS,
    'query',
    1,
  ],
  [
    'by a function that only DuckDB knows',
    'dbt_utils.accepted_range: {min_value: "bit_count(7)"}',
    '',
    UTILS,
    'query',
    3,
  ],
  ['by ref() in where', `unique: {where: "c in (select min(c) from {{ ref('t') }})"}`, '', {}, 'query', 0],
  [
    'by ref() in an expression',
    `dbt_utils.expression_is_true: {expression: "< (select max(c) from {{ ref('t') }})"}`,
    '',
    {},
    'query',
    2,
  ],
  [
    'by a query in an argument',
    `accepted_values: {values: "{{ run_query('select 2').columns[0].values() if execute }}"}`,
    '',
    {},
    'query',
    1,
  ],
  [
    'not by a filter that is a condition',
    'unique: {where: small}',
    filter("(select * from {{ relation }} where {{ config.get('where') | replace('small', 'c < 2') }}) s"),
    {},
    'duplicate',
    0,
  ],
  [
    'not by a filter that drops the condition',
    'unique: {where: c < 2}',
    filter('{{ return(relation) }}'),
    {},
    'duplicate',
    1,
  ],
  [
    'by a filter that is more',
    'unique',
    filter('(select * from {{ relation }} where true order by 1 limit 2) s'),
    {},
    'query',
    0,
  ],
  [
    'by a dispatched filter',
    'unique',
    macro('default__get_where_subquery(r)', '(select distinct c from {{ r }}) s'),
    {},
    'query',
    0,
  ],
  [
    'not by a ref that moves the table',
    'unique',
    macro('ref(name)', "{{ return(builtins.ref(name).replace_path(database='x')) }}"),
    {},
    'duplicate',
    1,
  ],
])('a built-in test is replaced %s', async (_, entry, macros, more, kind, failures) => {
  const rules = rulesFolder(filesOf(entry, macros, more));
  const suite = await loadFolder(filesOf(entry, macros, more));
  expect(suite.tests[0].shape.reason ?? suite.tests[0].shape.kind).toBe(kind);
  const [result] = (await runTests({ rules: suite, inputs: [join(rules, 't.csv')] })).summary.results;
  expect(result.failures ?? result.message).toBe(failures);
});

test('an override that changes nothing here gets a notice', async () => {
  const macros = ['snowflake__test_unique(m, c)', 'get_test_sql(s)', 'snowflake__test_own(m)'].map((each) =>
    macro(each, ''),
  );
  const { notices } = await loadFolder(filesOf('unique', macros.join('\n')));
  expect(notices).toEqual([
    expect.stringContaining(':1: snowflake__test_unique is not used'),
    expect.stringContaining(':2: get_test_sql is not used'),
  ]);
});

test("a package's test needs the package's name", async () => {
  const { tests } = await loadFolder(filesOf('accepted_range: {min_value: 2}', '', UTILS));
  expect(tests[0].shape.reason).toContain("Did you mean 'dbt_utils.accepted_range'");
});

test("a macro's config beats the project's, and the test's own beats both", async () => {
  const own = "{% test own(model, column_name) %}{{ config(limit=2, warn_if='>2', tags='b') }}select 1{% endtest %}";
  const project = { 'dbt_project.yml': "name: p\ndata_tests: {+limit: 1, +warn_if: '>1', +error_if: '>1', +tags: a}" };
  const { tests } = await loadFolder(filesOf('own: {config: {limit: 3}}', own, project));
  expect(tests).toMatchObject([{ limit: 3, warnIf: '>2', errorIf: '>1', tags: ['a', 'b'] }]);
});

test('recent data is recent in the zone that dbt_date:time_zone names', async () => {
  const entry = 'dbt_expectations.expect_row_values_to_have_recent_data: {datepart: hour, interval: 6}';
  const twoHoursAgo = new Date(Date.now() - 2 * 3_600_000).toISOString().slice(0, 19);
  const rules = rulesFolder(filesOf(entry, '', { 't.csv': `c\n${twoHoursAgo}\n` }));
  const statusIn = async (zone) => {
    const options = { rules, inputs: [join(rules, 't.csv')], timezone: 'UTC', vars: { 'dbt_date:time_zone': zone } };
    return (await runTests(options)).summary.status;
  };
  expect([await statusIn('UTC'), await statusIn('Asia/Tokyo')]).toEqual(['pass', 'fail']);
});
