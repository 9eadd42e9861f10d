import { expect, test } from 'vitest';
import { listTests } from '../../src/run/list-tests.js';
import { onColumn, rulesFolder } from '../config/rules-folder.js';
import { scratch } from '../support/cli.js';

const RUNNABLE = [
  'unique: { name: NAME }',
  `relationships: { name: NAME, to: "ref('undescribed')", field: id }`,
  'dbt_utils.sequential_values: { name: NAME }',
  'dbt_expectations.expect_column_to_exist: { name: NAME }',
  'dbt_expectations.expect_column_mean_to_be_between: { name: NAME, min_value: 1, where: "d > current_date" }',
];
const REFUSED = [
  ['no_such_test: { name: NAME }', 'no_such_test'],
  ['accepted_values: { name: NAME }', 'values'],
  ['unique: { name: NAME, error_if: lots }', 'error_if'],
  ['unique: { name: NAME, fail_calc: sum(missing) }', 'fail_calc'],
  ['not_null: { name: NAME, where: "no_such_function(c)" }', 'no_such_function'],
  ['dbt_expectations.expect_column_to_exist: { name: NAME, error_if: "> 1%" }', 'share of records'],
];

test('a test is runnable unless something other than its data is wrong', async () => {
  const entries = [...RUNNABLE, ...REFUSED.map(([entry]) => entry)];
  const rules = rulesFolder({
    's.yml': onColumn(...entries.map((entry, index) => entry.replace('NAME', `t${index}`))),
    'tests/a.sql':
      "select count(*), c + 1, lower(c), row_number() over () from {{ ref('t') }}, unnest([1]) group by all",
    'tests/b.sql': "select from where {{ ref('t') }}",
    'tests/c.sql': "select made_up(c) from {{ ref('t') }}",
    'tests/d.sql': 'select * from raw.orders',
    'tests/e.sql': "select * from read_text('notes.txt')",
    'tests/f.sql': "with recursive Own as (from {{ ref('t') }}) select * from own",
  });
  const { tests } = await listTests({ rules });
  const refused = (words) => ({ runnable: false, reason: expect.stringContaining(words) });
  expect(tests).toMatchObject([
    ...RUNNABLE.map(() => ({ table: 't', runnable: true, reason: null })),
    ...REFUSED.map(([, words]) => refused(words)),
    { name: 'a', runnable: true },
    refused('syntax error'),
    refused('made_up'),
    refused('no table raw.orders on files'),
    refused('read_text'),
    { name: 'f', runnable: true },
  ]);
});

test('the command prints the selected tests as JSON, without data', () => {
  const { run } = scratch({ 'rowgate.yml': onColumn('unique', 'not_null') });
  const { status, stdout } = run(['list', '--select', 'test_name:unique', '--format', 'json']);
  expect([status, JSON.parse(stdout)]).toEqual([
    0,
    { version: 1, tests: [{ name: 'unique_t_c', table: 't', runnable: true, reason: null }] },
  ]);
});
