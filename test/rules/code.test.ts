import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import {
  acceptedRange,
  acceptedValues,
  custom,
  dbtTest,
  defineRules,
  expressionIsTrue,
  matchesRegex,
  notNull,
  relationships,
  unique,
  uniqueCombination,
} from '../../src/config/code/index.js';
import { loadRules } from '../../src/config/load-rules.js';
import { UNTYPED } from '../../src/data/data-type.js';
import { bindCondition } from '../../src/expression/bind.js';
import { compileEvaluator } from '../../src/expression/evaluate.js';

const YAML = `
models:
  - name: orders
    data_tests:
      - not_null: { column_name: email, config: { error_if: '>12', where: total > 0, tags: [a] } }
      - unique: { column_name: id, name: one_each }
      - accepted_values: { column_name: status, values: [placed, O'Hara], config: { severity: warn } }
      - dbt_utils.accepted_range: { column_name: total, min_value: 0, max_value: 9.5, inclusive: false }
      - dbt_utils.expression_is_true: { expression: total > paid }
      - dbt_utils.unique_combination_of_columns: { combination_of_columns: [id, line] }
      - dbt_expectations.expect_column_values_to_match_regex: { column_name: sku, regex: ^a, flags: i }
      - relationships: { column_name: buyer, to: ref('people'), field: id }
      - dbt_utils.equal_rowcount: { compare_model: ref('people'), name: as_many }
  - name: people
`;

it('builds the tests that the same rules in YAML give', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'code-rules-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, 'rules.yml'), YAML);
  const { tests } = defineRules({
    table: 'orders',
    tests: [
      notNull('email', { errorIf: '>12', where: 'total > 0', tags: ['a'] }),
      unique('id', { name: 'one_each' }),
      acceptedValues('status', ['placed', "O'Hara"], { severity: 'warn' }),
      acceptedRange('total', { min: 0, max: 9.5, inclusive: false }),
      expressionIsTrue('total > paid'),
      uniqueCombination(['id', 'line']),
      matchesRegex('sku', /^a/i),
      relationships('buyer', { to: 'people', field: 'id' }),
      dbtTest('dbt_utils.equal_rowcount', { compare_model: 'people' }, { name: 'as_many' }),
    ],
  });
  const loaded = await loadRules(join(folder, 'rules.yml'));
  expect(tests).toEqual(loaded.tests.map(({ location, ...test }) => test));
});

it('describes several tables', () => {
  const suite = defineRules([
    { table: 'orders', columns: { id: 'bigint', email: { mask: true } }, primaryKey: 'id', attributes: ['shop'] },
    { table: 'people', name: 'shop', tests: [notNull('id')] },
  ]);
  expect(suite).toMatchObject({ name: 'shop', tests: [{ name: 'not_null_people_id', table: 'people' }] });
  expect(suite.tables[0]).toMatchObject({
    columns: [
      { name: 'id', type: { kind: 'integer', bits: 64 } },
      { name: 'email', type: UNTYPED, mask: true },
    ],
    primaryKey: ['id'],
    additionalAttributes: ['shop'],
  });
});

it.each([
  [acceptedValues('x', ["it''s"]), "it''s", "it's"],
  [acceptedValues('x', [true]), 'true', 'false'],
  [acceptedValues('x', [2.5, 3]), '2.50', '2'],
  [acceptedValues('x', ['7']), '7', '007'],
  [acceptedRange('x', { max: '19.99' }), '9', '100'],
  [acceptedRange('x', { max: 9007199254740992n }), '9007199254740992', '9007199254740993'],
  [acceptedRange('x', { min: '2025-01-31' }), '2025-01-31', '2025-01-30'],
  [acceptedRange('x', { min: new Date('2025-01-31T12:00:00Z') }), '2025-01-31T12:00:00Z', '2025-01-31T12:30:00+01:00'],
  [matchesRegex('x', /\bcat\b/), 'a cat', 'scatter'],
  [matchesRegex('x', /^a.b$/), 'a-b', 'a\nb'],
  [matchesRegex('x', /^b$/im), 'a\nB', 'ab'],
])('reads values as JavaScript gave them (%#)', (test, good, bad) => {
  const clock = { now: 0, timezone: 'UTC' };
  const { check } = defineRules({ table: 't', tests: [test] }).tests[0].shape;
  const evaluate = compileEvaluator(bindCondition(check, { table: 't', columns: [], open: true, clock }), clock);
  expect([evaluate(() => good), evaluate(() => bad)]).toEqual([true, false]);
});

it('knows an async predicate from a synchronous one', () => {
  const tests = [
    custom('a', () => true),
    custom('b', async () => true),
    custom('c', async () => true, { concurrency: 4 }),
  ];
  expect(defineRules({ table: 't', tests }).tests.map(({ shape }) => shape.concurrency)).toEqual([undefined, 1, 4]);
});

it('reports all mistakes together', () => {
  const tests = [
    dbtTest('not_nul'),
    dbtTest('unique', { colum_name: 'a' }),
    notNull('a', { errorif: '>1' }),
    notNull('a', { severity: 'fatal' }),
    custom('c', () => true, { concurrency: 0 }),
    notNull,
    unique('a'),
    unique('a'),
  ];
  expect(() =>
    defineRules({ table: 't', primarykey: 'a', columns: { a: 'intger' }, tests }),
  ).toThrowErrorMatchingInlineSnapshot(`
    [RowgateError: The rules have mistakes:
      t: there is no setting 'primarykey'. Did you mean 'primaryKey'?
      t.a: there is no type 'intger'. Did you mean 'integer'?
      t, test 1: there is no test 'not_nul'. Did you mean 'not_null'?
      t, test 2: there is no unique argument 'colum_name'. Did you mean 'column_name'?
      t, test 3: there is no option 'errorif'. Did you mean 'errorIf'?
      t, test 4: severity must be error or warn, not fatal
      t, test 5: the concurrency of c must be a whole number, 1 or more, not 0
      t, test 6: it is not a test, such as notNull('email')
      unique_t_a: two tests have this name. Give one another, with { name }.]
  `);
});
