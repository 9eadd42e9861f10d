import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseExpression } from '../../src/expression/parse.js';
import { inDuckdb } from '../support/duckdb-file.js';
import { evaluate } from './evaluating.js';

// to_char, initcap and age are held to PostgreSQL in test/engines/expression.test.ts.

test("DuckDB's date functions give DuckDB's answers", async () => {
  const moment = fc
    .tuple(
      fc.constantFrom('1999', '2020', '2023', '2024'),
      fc.constantFrom('01-01', '01-31', '02-28', '03-01', '03-30', '04-30', '12-31'),
      fc.constantFrom('00:00:00', '09:05:07.25', '23:59:59.999999'),
    )
    .map(([year, day, time]) => `timestamp '${year}-${day} ${time}'`);
  const parts = ['year', 'quarter', 'month', 'day', 'hour', 'minute', 'second', 'millisecond'];
  const calls = fc
    .sample(fc.tuple(moment, moment), { seed: 3, numRuns: 30 })
    .flatMap(([a, b]) => [
      ...parts.map((part) => `datediff('${part}', ${a}, ${b})`),
      ...[...parts, 'week'].map((part) => `date_sub('${part}', ${a}, ${b})`),
      `date_add(${a}, interval (-13) month)`,
      `year(${a}) + quarter(${a}) + month(${b}) + day(${b}) + hour(${b}) + minute(${b})`,
    ]);
  const [theirs] = await inDuckdb(':memory:', `select ${calls.map((call, place) => `(${call})::text as c${place}`)}`);
  expect(calls.map((call) => [call, evaluate(call)])).toEqual(calls.map((call, place) => [call, theirs[`c${place}`]]));
});

test.each([
  // Snowflake and Redshift
  ["dateadd(month, 1, date '2024-01-31')", '2024-02-29'],
  ["dateadd('hh', -1, date '2024-01-01')", '2023-12-31 23:00:00'],
  ["dateadd(day, 1, '2024-01-01')", '2024-01-02 00:00:00'],
  ["datediff(day, timestamp '2024-01-01 23:59', timestamp '2024-01-02 00:01')", '1'],
  ["datediff(week, date '2024-01-07', date '2024-01-08')", '1'],
  ["date_trunc(month, date '2024-02-29')", '2024-02-01 00:00:00'],
  ["iff(null, 'yes', 'no')", 'no'],
  // Spark
  ["datediff(date '2024-03-01', date '2024-02-01')", '29'],
  ["date_sub(timestamp '2024-03-01 10:00', 1)", '2024-02-29'],
  // BigQuery
  ["date_sub(date '2024-03-31', interval 1 month)", '2024-02-29'],
  ["date_add(date '2024-03-31', interval -2 day)", '2024-03-29'],
  ["date_diff(date '2024-01-07', date '2024-01-06', week)", '1'],
  ["date_diff(date '2024-01-07', date '2024-01-06', isoweek)", '0'],
  ["timestamp_diff(timestamp('2024-01-02 00:01'), timestamp('2024-01-01 23:59'), day)", '0'],
  ["regexp_contains('a1', r'\\d')", 'true'],
  // PostgreSQL
  ["date_add(timestamp '2024-01-01', interval '1 day 2 hours')", '2024-01-02 02:00:00'],
  ["age(null::date, date '2024-01-01') is null and to_char(null::date, 'YYYY') is null", 'true'],
  ["age(current_date - 3) = interval '3 days'", 'true'],
])('%s is %s', (sql, value) => expect(evaluate(sql)).toBe(value));

test.each(["to_char(1.5, '999.9')", "to_char(now(), 'DDth')", "to_char(now(), 'SSSS')", 'iff(true, 1)'])(
  '%s is left to a database',
  (sql) => expect(() => evaluate(sql)).toThrow(/\w+\(\) is not known with these arguments/),
);

test('nested calls that repeat their operands meet the limit', () => {
  const nested = Array.from({ length: 12 }).reduce((inner) => `d + age(${inner}, d)`, 'd');
  expect(() => parseExpression(nested)).toThrow('repeats its operands');
});
