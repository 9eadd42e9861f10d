import { describe, expect, it } from 'vitest';
import { runTests } from '../../src/index.js';
import { scratch } from '../support/cli.js';
import { saveTable } from '../support/formats.js';
import { holds, rulesFor } from '../support/rules.js';

async function figuresOf(files) {
  const { path } = scratch(files);
  const inputs = Object.keys(files).flatMap((name) => (/\.(yml|sql)$/.test(name) ? [] : `t=${path(name)}`));
  const { summary } = await runTests({ rules: path('.'), inputs, threads: 1 });
  return Object.fromEntries(summary.results.map(({ name, failures }) => [name, failures]));
}

it('shows text that is too long for its type to the other tests', async () => {
  const data_tests = [
    { unique: { name: 'repeated' } },
    { accepted_values: { name: 'unlisted', values: ['ab'] } },
    { relationships: { name: 'orphans', to: "ref('t')", field: 'parent' } },
    { 'dbt_expectations.expect_column_value_lengths_to_be_between': { name: 'too_long', max_value: 2 } },
    { 'dbt_expectations.expect_column_distinct_count_to_equal': { name: 'four_codes', value: 4 } },
  ];
  const figures = await figuresOf({
    'rules.yml': rulesFor(
      { code: { data_type: 'varchar(2)', data_tests } },
      { data_tests: [holds('whole', "code <> 'abd'")] },
    ),
    'tests/in_sql.sql': "select * from {{ ref('t') }} where code = 'abc'",
    't.csv': 'code,parent\nab,ab\nabc,abc\nabc,x\nabd,x\nééé,x\n',
  });
  expect(figures).toMatchObject({
    data_type_t_code: 4,
    too_long: 4,
    repeated: 1,
    unlisted: 3,
    orphans: 2,
    four_codes: 0,
    whole: 1,
    in_sql: 2,
  });
});

describe('a test of a declared type', () => {
  const ofType = (column_type) => ({
    'dbt_expectations.expect_column_values_to_be_of_type': { name: column_type, column_type },
  });
  const rules = rulesFor({ n: { data_type: 'integer', data_tests: [ofType('integer'), ofType('float')] } });

  it.each([
    [['bigint'], { integer: 0, float: 1 }],
    [['double precision'], { integer: 1, float: 0 }],
    [['bigint', 'double precision'], { integer: 1, float: 1 }],
    [['text'], { integer: 0, float: 1 }],
  ])('judges parts that are stored as %j', async (types, figures) => {
    const files = { 'rules.yml': rules };
    const parts = { write: (name, bytes) => Object.assign(files, { [name]: bytes }) };
    for (const [at, type] of types.entries()) await saveTable(parts, `${at}.arrow`, [['n', type]], [['1']]);
    expect(await figuresOf(files)).toMatchObject(figures);
  });
});

it.each([
  ["zip <> 'unknown'", 2],
  ["zip in ('', '10')", 1],
  ["coalesce(zip, '') = ''", 1],
  ["nullif(zip, '-') is null", 1],
  ["zip = '010'", 1],
  ["flag = 't'", 2],
  ["exists (select 1 from (select zip as code) as named where code <> '')", 2],
  ["exists (with a as (select flag as b), c as (select b as d from a) select 1 from c where d in ('', 'true'))", 2],
  ["case zip when '' then false when '10' then true end", 1],
  ["zip is distinct from ''", 3],
])('reads an undeclared column as the query compares it: %s', async (condition, rows) => {
  const files = { 'tests/query.sql': `select * from {{ ref('t') }} where ${condition}`, 'rules.yml': rulesFor({}) };
  expect(await figuresOf({ ...files, 't.csv': 'zip,flag\n10,true\n20,false\n,true\n' })).toMatchObject({ query: rows });
});
