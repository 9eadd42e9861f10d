import { expect, test } from 'vitest';
import { runTests } from '../../../src/run/run-tests.js';
import { scratch } from '../../support/cli.js';

test("on files, a user's SQL may call the warehouses' date functions", async () => {
  const conditions = {
    to_char: "to_char(o.placed, 'YYYY-MM') = '2024-01'",
    dateadd: "dateadd(month, n, placed) = date '2024-02-29'",
    datediff: 'datediff(day, placed, shipped) = 1',
    date_sub: "date_sub(placed, interval 1 day) = date '2024-01-30'",
    own_form: "date_sub('century', placed, shipped) = 0 and 'to_char(a, b)' like 'to%' and n = 1",
  };
  const { folder, path } = scratch({
    'orders.csv': 'n,placed,shipped\n1,2024-01-31,2024-02-01 00:01:00\n2,2023-05-05,2023-05-09 10:00:00\n',
    'dbt_project.yml': 'name: shop',
    'macros/is_empty.sql': '{% test is_empty(model) %} select * from {{ model }} {% endtest %}',
    'models/schema.yml': `seeds: [{name: orders, data_tests: [is_empty: {config: {where: "to_char(placed, 'YYYY') = '2024'"}}]}]`,
    ...Object.fromEntries(
      Object.entries(conditions).map(([name, sql]) => [
        `tests/${name}.sql`,
        `select n from {{ ref('orders') }} o where ${sql}`,
      ]),
    ),
  });
  const { summary } = await runTests({ rules: folder, inputs: [path('orders.csv')] });
  expect(summary.results.map((result) => result.failures ?? result.message)).toEqual([1, 1, 1, 1, 1, 1]);
});
