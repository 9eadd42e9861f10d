import { describe, expect, it } from 'vitest';
import { scratch } from '../support/cli.js';
import { inDuckdb } from '../support/duckdb-file.js';

const CSV = 'id,total\n1,5\n2,7\n';
const PROJECT = { 'dbt_project.yml': 'name: shop' };
const model = (more = '', column = '') =>
  `models: [{ name: t, columns: [{ name: id, data_tests: [not_null] }, { name: total, ${column} }], ${more} }]\n`;
const withTest = (test) => model('', `data_tests: [${test}]`);

/** The notices of a run that exits 0. */
function noticesOf(files, args = ['t.csv']) {
  const { status, stderr, summary } = scratch({ 't.csv': CSV, ...files }).test(args);
  expect(status, stderr).toBe(0);
  return summary.notices;
}
const only = (pattern) => [expect.stringMatching(pattern)];

describe('what the rules ask for and rowgate does not check', () => {
  it.each([
    ['tests under config', model('', 'config: { data_tests: [unique] }'), /yml:1: 'config' is ignored, so this test/],
    ['tests under another word', model('', 'checks: [{ dbt_utils.accepted_range: { max_value: 1 } }]'), /'checks'/],
    ['a test as a key', model('', 'unique: true'), /'unique' is ignored/],
    ['columns under another word', model('fields: [{ name: a, tests: [mine] }]'), /'fields' is ignored/],
    ['tables under another word', `${model()}tables: [{ name: u, tests: [mine] }]`, /yml:2: 'tables' is ignored/],
    ["a source's own tests", `${model()}sources: [{ name: raw, data_tests: [mine] }]`, /'data_tests' is ignored/],
    ['a schema outside meta', model('json_schema: t.json'), /'json_schema' is ignored here/],
    ['a mask outside meta.rowgate', model('', 'meta: { mask: true }'), /'mask' is ignored here/],
    ['null_fails under config', withTest('{ unique: { config: { null_fails: true } } }'), /'null_fails' is ignored/],
    [
      'an argument under config',
      withTest('{ dbt_utils.accepted_range: { min_value: 0, config: { max_value: 6 } } }'),
      /'max_value' is ignored under 'config'/,
    ],
    [
      'source freshness',
      `${model()}sources: [{ name: raw, config: { freshness: { error_after: { count: 1, period: day } } } }]`,
      /yml:2: source freshness is not checked/,
    ],
    [
      'a lookup into a disabled table',
      withTest(`{ relationships: { name: known, to: "ref('p')", field: id } }`).replace(
        '[{ name: t',
        '[{ name: p, config: { enabled: false } }, { name: t',
      ),
      /known is not run, since 'p' is disabled/,
    ],
    [
      'an error_if under severity: warn',
      withTest('{ accepted_values: { values: [5], config: { severity: warn, warn_if: ">9", error_if: ">0" } } }'),
      /error_if ">0" holds, but severity: warn skips it/,
    ],
    [
      'a row_condition that leaves nothing',
      withTest('{ dbt_expectations.expect_column_values_to_be_null: { row_condition: id > 9 } }'),
      /its condition leaves no records/,
    ],
    ['a range with no bound', withTest('{ dbt_utils.accepted_range: { min_value: null } }'), /it has no bound/],
  ])('%s', (_, rules, notice) => expect(noticesOf({ 'rowgate.yml': rules })).toEqual(only(notice)));

  it('but not anchors, tags, indexes or the meta of other tools', () => {
    const rules = `shared: { id: &id { name: id, data_tests: [not_null] } }
models:
  - name: t
    config: { tags: [unique], indexes: [{ columns: [id], unique: true }], meta: { tests: [unique] } }
    columns: [*id]`;
    expect(noticesOf({ 'rowgate.yml': rules })).toEqual([]);
  });

  it.each([
    ['unit tests', { 'models/unit.yml': 'unit_tests: [{ name: adds, model: t }]' }, /unit.yml:1: unit tests are not/],
    ['a nested project', { 'models/old/dbt_project.yml': 'name: old' }, /old.dbt_project.yml:1: this nested project/],
  ])('%s', (_, files, notice) =>
    expect(noticesOf({ ...PROJECT, 'models/schema.yml': model(), ...files })).toEqual(only(notice)),
  );

  it("a folder of a project's own that is named target is read", () => {
    const { test } = scratch({
      ...PROJECT,
      't.csv': CSV,
      'models/target/schema.yml': model(),
      'tests/passes.sql': "select id from {{ ref('t') }} where false",
      'tests/target/fails.sql': "select id from {{ ref('t') }}",
      'target/schema.yml': model(),
    });
    const { status, results } = test(['t.csv']);
    expect([status, Object.keys(results).sort()]).toEqual([1, ['fails', 'not_null_t_id', 'passes']]);
  });
});

describe('keys of a JSON Schema that check nothing', () => {
  const schema = {
    $schema: 'http://json-schema.org/draft-07/schema#',
    title: 'T',
    'x-owner': 'ann',
    required: ['id'],
    dependentRequired: { id: ['note'] },
    else: { required: ['note'] },
    properties: { total: { min: 6, description: 'In euros', examples: [6], default: 6 } },
  };
  const notice = only(/draft-07, these keys check nothing where they stand: 'dependentRequired', 'else', 'min'\./);

  it('as the rules', () =>
    expect(noticesOf({ 't.json': JSON.stringify(schema) }, ['t.csv', '--rules', 't.json'])).toEqual(notice));

  it('on a table', () => {
    const rules = model(`meta: { rowgate: { json_schema: ${JSON.stringify(schema)} } }`);
    expect(noticesOf({ 'rowgate.yml': rules })).toEqual(notice);
  });
});

describe('records and fields that no check looked at', () => {
  const OFF = `models:
  - name: t
    meta: { rowgate: { well_formed: { enabled: false }, data_type: { enabled: false } } }
    columns: [{ name: id, data_type: int, data_tests: [not_null] }, { name: total, data_type: int }]`;

  it.each([[[]], [['--valid', 'valid.csv']]])('are counted when their built-in check is off, with %j', (flags) => {
    const files = { 'rowgate.yml': OFF, 't.csv': 'id,total\nx,1\n,2,3\ny,z\n4,4\n' };
    expect(noticesOf(files, ['t.csv', ...flags])).toEqual([
      expect.stringContaining('well_formed_t is switched off, and tests skipped 1 record '),
      expect.stringContaining('data_type_t_id is switched off, and tests skipped 2 records '),
    ]);
  });

  it('and need no word when there are none', () => expect(noticesOf({ 'rowgate.yml': OFF })).toEqual([]));

  it('a typed field that no JSON record has', () => {
    const files = { 'rowgate.yml': model('', 'data_type: int'), 't.jsonl': '{"id":1,"totl":"x"}\n' };
    expect(noticesOf(files, ['t.jsonl'])).toEqual(only(/No record of t has the field 'total'. Did you mean 'totl'/));
    const optional = model('', 'data_type: int, meta: { rowgate: { optional: true } }');
    expect(noticesOf({ ...files, 'rowgate.yml': optional }, ['t.jsonl'])).toEqual([]);
  });
});

describe('files that are not read', () => {
  it('one in a directory whose name starts with a table', () => {
    const files = {
      'rowgate.yml': model(),
      'in/t.csv': CSV,
      'in/t_2.csv': CSV,
      'in/t (1).csv': CSV,
      'in/tax.csv': CSV,
    };
    expect(noticesOf(files, ['in'])).toEqual(only(/^Not read as parts of t: in.t \(1\).csv, in.t_2.csv\. /));
  });

  it('one that is named, for a table with no tests', () => {
    const files = { 'rowgate.yml': `${model()}seeds: [{ name: u }]`, 'u.csv': CSV };
    expect(noticesOf(files, ['t.csv', 'u.csv'])).toEqual(only(/no test of its table: u.csv/));
  });

  it('but not one whose types are all that is checked', () =>
    expect(noticesOf({ 'rowgate.yml': 'models: [{ name: t, columns: [{ name: id, data_type: int }] }]' })).toEqual([]));
});

describe('inside a database', () => {
  async function testInSource(rules, flags = []) {
    const { test, path } = scratch({ 'rowgate.yml': rules });
    await inDuckdb(path('shop.duckdb'), "create table t as select 1 as id, 'x' as total");
    return test(['--source', 'duckdb:shop.duckdb', '--schema', 'main', ...flags]);
  }

  it('a declared type that the column does not ensure', async () => {
    const rules = model('', 'data_type: int').replace('name: id', 'name: id, data_type: bigint');
    expect((await testInSource(rules)).summary.notices).toEqual(only(/data_type is not checked .* in total\./));
  });

  it('a skipped test says why', async () => {
    const rules = withTest(`mine, { relationships: { to: "ref('p')", field: id } }`);
    expect((await testInSource(rules, ['--skip-unrunnable'])).summary.notices).toEqual([
      expect.stringMatching(/was skipped: .*there is no test 'mine'/),
      expect.stringMatching(/was skipped: Can't read .*main\.p/),
    ]);
  });
});
