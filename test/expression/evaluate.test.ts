import { readFileSync } from 'node:fs';
import { parse as parseCsv } from 'csv-parse/sync';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { compile, evaluate, scopeOf } from './evaluating.js';

it.each([
  ['-7 / 2', '-3'],
  ['mod(-7, 2)', '-1'],
  ['7.5 % 2', '1.5'],
  ['1 / 3.0', '0.33333333333333333333'],
  ['10 / 3.0', '3.3333333333333333'],
  ['100000 / 3.0', '33333.333333333333'],
  ['9223372036854775807 * 10', '92233720368547758070'],
  ['round(2.5) || round(2.5::float) || round(-1234.5, -2)', '32-1200'],
  ['round(7) / 2 = 3.5', 'true'],
  ['trunc(-1.99, 1) || ceiling(-1.5) || floor(-1.5) || sign(-0.1)', '-1.9-1-2-1'],
  ['sqrt(2.0)', '1.414213562373095'],
  ['power(1.1, 2) = 1.21 and 2 ^ -1 = 0.5 and power(2.0, -2) = 0.25', 'true'],
  ['1.005::numeric(10,2)', '1.01'],
  ['(0.1::float + 0.2)::numeric', '0.3'],
  ['coalesce(7, 1.5) / 2 = 3.5', 'true'],
  ['case when true then 1 else 1 / 0 end', '1'],
  ['null is unknown and (null > 1) is not true', 'true'],
  ["regexp_replace('a1😀22b', '[0-9]+', '#', 'g') || regexp_replace('007', '^0+', '')", 'a#😀#b7'],
  ["regexp_replace('abab', 'a|ab', '-') || regexp_replace('abc', 'b*', '-', 'g')", '-ab-a--c-'],
  ["length(regexp_replace(repeat('a', 20000), 'a*b|a', 'xy', 'g'))::text", '40000'],
  ["translate('1,234.5', '.,', ',') || repeat('ab', 2) || repeat('x', -1)", '1234,5abab'],
  [String.raw`E'a\tb\\d\'''\x41\101\u00e9'`, "a\tb\\d''AAé"],
  ["md5('a')", '0cc175b9c0f1b6a831c399e269772661'],
  ["split_part('a,b,c', ',', -1) || lpad('😀', 3, 'xy') || rpad('abc', 2)", 'cxy😀ab'],
  ["substr('abc', 0, 2) || right('abc', -1) || left('abc', -1) || strpos('😀b', 'b')", 'abcab2'],
  ["upper('straße') || lower('ΟΔΟΣ')", 'STRAßEοδοσ'],
  ["concat_ws('-', 1, null, true, date '2024-01-02')", '1-t-2024-01-02'],
  ["'abc' ~* '^A' and 'abc' !~ 'd' and starts_with('abc', 'ab')", 'true'],
  ['current_date', '2024-03-31'],
  ["now() + interval '1 day'", '2024-04-01 00:30:00+02:00'],
  ["now() + interval '24 hours'", '2024-04-01 01:30:00+02:00'],
  ["now() at time zone 'Asia/Tokyo'", '2024-03-31 08:30:00'],
  ["now() = timestamp '2024-03-31 00:30' and date_trunc('day', now()) = current_date", 'true'],
  ["date '2024-01-31' + interval '1 month'", '2024-02-29 00:00:00'],
  ["timestamp '2024-01-03 01:00' - timestamp '2024-01-01'", '2 days 01:00:00'],
  ["interval '1 month' * 1.5", '1 mon 15 days'],
  ["time '23:00' + interval '2 hours'", '01:00:00'],
  ["extract(epoch from interval '1 day 1 second') || date_part('week', date '2021-01-03')", '8640153'],
  ["'2024-01-02 10:00'::date", '2024-01-02'],
])('computes %s', (sql, expected) => expect(evaluate(sql)).toBe(expected));

it.each([
  ['1 / n', 'division by zero'],
  ['1.5 % n', 'division by zero'],
  ['sqrt(n - 1)', 'no finite value'],
  ['(n + 40000)::smallint', 'out of range'],
  ['(n + 100)::numeric(4,2)', 'out of range'],
  ['(n + 1e308::float) * 10', 'too large'],
  ['power(n + 2.0, 1e9)', 'too many digits'],
  ["lpad('a', n + 2000000000)", 'longer than'],
  ['current_date + (n + 1) * 99999999999999', 'out of range'],
  ["'a' ~ (n || '(')", '('],
])('faults on %s', (sql, reason) => {
  expect(evaluate(sql, { 'n int': '0' })).toMatch(/^fault: /);
  expect(evaluate(sql, { 'n int': '0' })).toContain(reason);
});

it.each(['NaN', 'Infinity', '-Infinity'])('never lets %s pass a range test', (text) => {
  for (const sql of ['x > 0', 'x <= 0', 'not x < 0', 'x not between 1 and 2', 'abs(x) >= 0', 'x >= x']) {
    expect(evaluate(sql, { 'x float': text })).toMatch(/^fault/);
    expect(evaluate(sql, { x: text })).toMatch(/^fault/);
  }
  expect(evaluate("x < 'Infinity'", { 'x float': '1' })).toBe('true');
});

it.each([
  ['a < b', '9', '10', 'true'],
  ['a < b', 'pear', 'plum', 'true'],
  ['a < b', '9', 'ten', "fault: '9' is a number, but 'ten' is text"],
  ['a = b', '007', '7', 'false'],
  ["a = 7 and a <> '7' and a >= '6.5'", '007', null, 'true'],
  ['a + b = 3', '1.50', '1.5', 'true'],
  ['a + 1 = b', '1.50', '2.5', 'true'],
  ['a > 1', 'many', null, expect.stringContaining("fault: 'many' is not")],
  ['a and not b', 'true', 'f', 'true'],
  ['greatest(a, b)', '9', '10', '10'],
  ["a > date '2024-01-01'", '2024-01-01 00:01', null, 'true'],
  ["a >= '2024-01-01'", '31 Jan 2025', null, 'true'],
  ['b - a = 2', '2024-02-28', '2024-03-01', 'true'],
  ['a + 2 = b and a + 3 > b', '2024-02-28', '2024-03-01', 'true'],
  ["b - a < interval '1 hour'", '2024-02-28 10:00', '2024-02-28 10:30', 'true'],
  ["b <= a + interval '1 day'", '2024-02-28', '2024-02-29 00:00:01', 'false'],
  ['a < b', '2024-01-01 10:00:00+02:00', '2024-01-01 09:30', 'true'],
])('reads undeclared columns in %s (%s, %s)', (sql, a, b, expected) => {
  expect(evaluate(sql, { a, b })).toEqual(expected);
});

describe('counts the failures that dbt counts on PostgreSQL', () => {
  const read = (file) => readFileSync(`test/conformance/cases/expr-semantics/${file}`, 'utf8');
  const { results } = JSON.parse(read('expected.json'));
  it.each(parse(read('schema.yml')).models)('in $name', ({ name, columns, data_tests }) => {
    const scope = scopeOf(columns.map((column) => `${column.name} ${column.data_type}`));
    const rows = parseCsv(read(`${name}.csv`), {
      from: 2,
      cast: (text, { quoting }) => (text || quoting ? text : null),
    });
    for (const test of data_tests.map((entry) => entry['dbt_utils.expression_is_true'])) {
      const [where, check] = [test.config?.where ?? 'true', test.arguments.expression].map((sql) =>
        compile(sql, scope),
      );
      const failing = rows.filter((row) => where(row) === 'true' && !['true', null].includes(check(row)));
      expect([test.name, failing.length]).toEqual([
        test.name,
        results.find((result) => result.name === test.name).failures,
      ]);
    }
  });
});
