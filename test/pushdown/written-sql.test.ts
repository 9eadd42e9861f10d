import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runTests } from '../../src/run/run-tests.js';
import { scratch } from '../support/cli.js';
import { inDuckdb } from '../support/duckdb-file.js';
import { scratchFolder } from './support/source.js';
import { takesSqlAsWritten } from './support/written-sql-suite.js';

const folder = scratchFolder();
takesSqlAsWritten(() => `duckdb:${join(folder, 'source.duckdb')}`);

const FILES = {
  'orders.csv': 'id,code\n1,a\n2,b\n',
  'rowgate.yml': `
models:
- name: orders
  data_tests:
  - not_null: {name: plain, column_name: id}
  - not_null: {name: in_where, column_name: id, config: {where: "ascii(code) = 97"}}
  - accepted_values: {name: subject, column_name: "ascii(code)", values: [97]}
  - dbt_utils.expression_is_true: {name: syntax, expression: "ascii(code) in (select 97)"}
  - dbt_utils.sequential_values: {name: query, column_name: "ascii(code)"}
  - not_null: {name: figure, column_name: id, config: {fail_calc: "ascii('a') + count(*)"}}
`,
};

test('on files, the error names the function, and skipUnrunnable skips the test', async () => {
  const { path } = scratch(FILES);
  for (const [skipUnrunnable, status] of [
    [false, 'error'],
    [true, 'skipped'],
  ]) {
    const { summary } = await runTests({ rules: path('rowgate.yml'), inputs: [path('orders.csv')], skipUnrunnable });
    const unknown = { status, message: expect.stringMatching(/no function ascii\(\).*--source/) };
    expect(summary.results).toMatchObject([{ status: 'pass' }, ...Array(5).fill(unknown)]);
  }
});

test('a compiled script holds it as written, and runs', async () => {
  const { run, path } = scratch(FILES);
  const { status, stdout } = run(['compile', '--dialect', 'duckdb', '--schema', 'main']);
  expect(status).toBe(0);
  const table = "create table orders as from (values (1, 'a'), (2, 'b')) t(id, code);";
  const verdicts = await inDuckdb(path('db.duckdb'), table + stdout.replace(/COMMIT;\s*$/, ''));
  expect(Object.fromEntries(verdicts.map((row) => [row.test_name, row.failures]))).toMatchObject({
    ...{ plain: 0, in_where: 0, subject: 1, syntax: 1, query: 0, figure: 97 },
  });
});

test("a function that means something else in the database gets the database's answer", async () => {
  const expression = "datediff('week', date '2024-01-07', date '2024-01-08') = id";
  const { path } = scratch({
    'rowgate.yml': `models: [{name: t, data_tests: [{dbt_utils.expression_is_true: {expression: "${expression}"}}]}]`,
  });
  await inDuckdb(path('db.duckdb'), `create table t as select ${expression.replace('= id', 'as id')}`);
  const { summary } = await runTests({
    rules: path('rowgate.yml'),
    source: `duckdb:${path('db.duckdb')}`,
    schema: 'main',
  });
  expect(summary.status).toBe('pass');
});
