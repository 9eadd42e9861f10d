import { describe, expect, it } from 'vitest';
import { defineRules, notNull, runTests } from '../../src/index.js';
import { scratch } from '../support/cli.js';

const table = (lines) => `models:\n  - name: t\n${lines.map((line) => `    ${line}\n`).join('')}`;
const tested = (...tests) => table(['data_tests:', ...tests.map((test) => `  - ${test}`)]);
const nested = (sql, depth) => `${'('.repeat(depth)}${sql}${')'.repeat(depth)}`;

function run(rules, options = {}, files = {}) {
  const box = scratch({ 'rowgate.yml': rules, 't.csv': 'a,b\n1,0\n', ...files });
  return runTests({ rules: box.folder, inputs: [box.path('t.csv')], store: box.path('target'), ...options });
}

describe('the limit on the depth of expressions', () => {
  it.each([
    ['an argument', 4, (n) => tested(`dbt_utils.expression_is_true: {expression: "${nested('a > 0', n)}"}`)],
    [
      'a listed value',
      4,
      (n) => tested(`accepted_values: {column_name: a, quote: false, values: ["${nested(1, n)}"]}`),
    ],
    ['a subject', 4, (n) => tested(`not_null: {column_name: "${nested('a', n)}"}`)],
    ['where', 4, (n) => tested(`not_null: {column_name: a, where: "${nested('a > 0', n)}"}`)],
    ['fail_calc', 4, (n) => tested(`not_null: {column_name: a, fail_calc: "${nested('count(*)', n)}"}`)],
    ['error_if', 4, (n) => tested(`not_null: {column_name: a, error_if: "> 5% + ${nested(1, n)}"}`)],
    ['warn_if', 4, (n) => tested(`not_null: {column_name: a, warn_if: "> ${nested(0, n)}"}`)],
    [
      'a built-in check',
      2,
      (n) =>
        `${tested('not_null: {column_name: a}')}    meta: {rowgate: {not_empty: {warn_if: "> ${nested(0, n)}"}}}\n`,
    ],
  ])('reaches %s, and names its line', async (_, line, rules) => {
    const refusal = (limit) => new RegExp(`rowgate.yml:${line}: The expression .* more than ${limit} deep`);
    await expect(run(rules(230))).rejects.toThrow(refusal(200));
    await expect(run(rules(20), { limits: { expressionDepth: 10 } })).rejects.toThrow(refusal(10));
    expect((await run(rules(230), { limits: { expressionDepth: 300 } })).summary.status).toBe('pass');
  });

  it('reaches rules in code', () => {
    for (const test of [notNull(nested('a', 230)), notNull('a', { errorIf: `> ${nested(1, 230)}` })]) {
      expect(() => defineRules({ table: 't', tests: [test] })).toThrow('more than 200 deep');
    }
  });
});

it('refuses a bad date format although no date is read', async () => {
  const rules = tested('not_null: {column_name: a}');
  await expect(run(rules, { reading: { dateFormat: 'dd/MM' } })).rejects.toThrow('must name the year');
  await expect(run(`${rules}    meta: {rowgate: {date_format: dd/MM}}\n`)).rejects.toThrow(
    /yml:5: .*must name the year/,
  );
  expect(() => defineRules({ table: 't', columns: { a: { dateFormat: 'dd/MM' } } })).toThrow('must name the year');
});

describe('stored tests that share a name', () => {
  const same = (column, config) =>
    `dbt_utils.expression_is_true: {name: same, expression: ${column} > 0, config: {${config}}}`;

  it('are refused before any input is read, if --store-failures gives them one alias', async () => {
    const stdin = {
      [Symbol.asyncIterator]() {
        throw new Error('The input was read.');
      },
    };
    const refused = run(tested(same('a', ''), same('b', '')), { storeFailures: true, inputs: ['-'], stdin });
    await expect(refused).rejects.toThrow(/yml:4\) and same \(.*yml:5\) would both store their failures as same/);
  });

  it('each get their own view', async () => {
    const view = (alias) => `store_failures_as: view, alias: ${alias}`;
    const { summary } = await run(tested(same('a', view('first')), same('b', view('second')), same('a + b', '')));
    expect(summary.results.map(({ stored }) => stored?.table)).toEqual(['first', 'second', undefined]);
  });
});

it.each([
  "select * from {{ ref('t') }} where {{ absent_package.condition('a') }}",
  "select * from {{ ref('t') }} where {% if execute %}{{ absent_macro(run_query('select 1')) }}{% endif %}",
  "select * from {{ ref('t') }} where absent_function(a)",
])('--skip-unrunnable skips %s', async (sql) => {
  const statusWith = async (skipUnrunnable) => {
    const { summary } = await run(tested('not_null: {column_name: a}'), { skipUnrunnable }, { 'tests/flow.sql': sql });
    return summary.results.find(({ name }) => name === 'flow').status;
  };
  expect([await statusWith(false), await statusWith(true)]).toEqual(['error', 'skipped']);
});
