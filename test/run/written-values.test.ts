import { DuckDBInstance } from '@duckdb/node-api';
import { expect, test } from 'vitest';
import { runTests } from '../../src/index.js';
import { scratch } from '../support/cli.js';
import { holds, rulesFor } from '../support/rules.js';

/** Enough for the kernels to take each batch. */
const REPEATS = 100;

function project(columns, table, header, records, sql) {
  const folder = scratch({
    'dbt_project.yml': 'name: p\nversion: "1"\n',
    'models/schema.yml': rulesFor(columns, table),
    'models/t.sql': 'select 1',
    'tests/in_sql.sql': sql,
    't.csv': `${header}\n${`${records.join('\n')}\n`.repeat(REPEATS)}`,
  });
  const run = async (options?) => {
    const base = {
      rules: folder.folder,
      inputs: [folder.path('t.csv')],
      timezone: 'Europe/Prague',
    };
    const { summary } = await runTests({ ...base, ...options });
    const open = summary.results.filter(({ status }) => status !== 'pass');
    return Object.fromEntries(open.map((result) => [result.name, result.failures ?? result.message]));
  };
  return { folder, run };
}

test('rules, SQL and --typed see the same amounts', async () => {
  const { folder, run } = project(
    { price: 'numeric(10,2)', rate: 'numeric', weight: 'float8' },
    {
      meta: { rowgate: { currency: '€', percent: true, accounting: true, thousands: '.' } },
      data_tests: [holds('same', 'price = other + 0'), holds('signed', 'other >= 0 and rate < 1')],
    },
    'price;rate;weight;other',
    ['1.234,50 €;12,5%;1,1 %;€1.234,5', '(€4,25);7%;2-;4,25-'],
    "select * from {{ ref('t') }} where price <> other or (price, rate, weight) not in ((1234.5, 0.125, 0.011), (-4.25, 0.07, -2))",
  );
  expect(await run()).toEqual({ signed: REPEATS });
  await run({ valid: folder.path('valid.csv'), typed: true, allowPartial: true, select: ['same'] });
  expect(folder.read('valid.csv').split('\n').slice(1, 3)).toEqual([
    '1234.50,0.125,0.011,"€1.234,5"',
    '-4.25,0.07,-2,"4,25-"',
  ]);
  await expect(run({ reading: { currency: '1' } })).rejects.toThrow('The currency can\'t be "1"');
});

test('infinite dates are ordered, kept by sums and casts, and written as DuckDB reads them', async () => {
  const { folder, run } = project(
    { day: 'date', at: 'timestamp', seen: 'timestamptz' },
    {
      data_tests: [
        holds('ordered', "day > '9999-12-31' or day < '0001-01-01' or day = '2024-01-01'"),
        holds('kept', "day + 1 >= day and at::date = day and date_trunc('day', at + interval '1 hour') = day"),
        holds('open', "seen <> 'infinity'", { severity: 'warn' }),
        holds('spans', "at - seen < interval '1 day'", { severity: 'warn' }),
        holds('years', 'extract(year from day) > 0', { severity: 'warn' }),
        { 'dbt_expectations.expect_column_max_to_be_between': { column_name: 'day', min_value: "date 'infinity'" } },
      ],
    },
    'day,at,seen',
    ['infinity,Infinity,infinity', '-infinity,-infinity,-infinity', '2024-01-01,2024-01-01,2024-01-01 07:45 EST'],
    "select * from {{ ref('t') }} where isinf(day) and isinf(\"at\") and seen = 'infinity'",
  );
  const warnings = { open: REPEATS, spans: 2 * REPEATS, years: 2 * REPEATS };
  expect(await run()).toEqual({ ...warnings, in_sql: REPEATS });

  for (const name of ['t.parquet', 't.arrow', 't.jsonl']) {
    await run({ valid: folder.path(name), typed: true, allowPartial: true, select: ['ordered'] });
    expect(await run({ inputs: [folder.path(name)], exclude: ['in_sql'] })).toEqual(warnings);
  }
  const instance = await DuckDBInstance.create();
  const connection = await instance.connect();
  const read = await connection.runAndReadAll(`select columns(*)::text from '${folder.path('t.parquet')}' limit 2`);
  expect(read.getRows()).toEqual([Array(3).fill('infinity'), Array(3).fill('-infinity')]);
  connection.closeSync();
  instance.closeSync();
});
