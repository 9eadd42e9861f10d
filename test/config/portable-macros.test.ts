import { expect, it } from 'vitest';
import { scratch } from '../support/cli.js';

const difference = (part) => `{{ dbt.datediff('ordered', 'shipped', '${part}') }}`;

// From a Saturday night to a Monday morning.
const TRUTHS = [
  ...Object.entries({ year: 1, quarter: 1, month: 1, week: 1, day: 2, hour: 25, minute: 1442, second: 86520 }).map(
    ([part, count]) => `${difference(part)} = ${count}`,
  ),
  "{{ dbt.dateadd('quarter', -1, 'shipped') }} = timestamp '2022-10-02 00:01:00'",
  "{{ dbt.dateadd(datepart='day', interval='n', from_date_or_timestamp='ordered') }} > shipped",
  "{{ dbt.date_trunc('year', 'shipped') }} = date '2023-01-01'",
  "{{ dbt_date.today('Asia/Tokyo') }} - {{ dbt_date.n_days_ago(3, tz='Asia/Tokyo') }} = 3",
  "{{ dbt_date.now('Asia/Tokyo') }} - {{ dbt_date.now('UTC') }} = interval '9 hours'",
  "{{ dbt_date.yesterday('shipped') }} = date '2023-01-01'",
  'shipped < {{ dbt.current_timestamp() }}',
  "{{ dbt.concat([dbt.cast('n', dbt.type_string()), dbt.string_literal('x')]) }} = '2x'",
  "{{ dbt.length(dbt.hash('n')) }} = 32",
];

it("gives dbt's macros the same meaning in an expression and in a singular test", () => {
  const tests = TRUTHS.map((truth, at) => ({
    'dbt_utils.expression_is_true': { name: `generic_${at}`, expression: `not (${truth})` },
  }));
  const queries = TRUTHS.map((truth, at) => [
    `tests/singular_${at}.sql`,
    `select * from {{ ref('t') }} where ${truth}`,
  ]);
  const { results } = scratch({
    'schema.yml': JSON.stringify({ models: [{ name: 't', tests }] }),
    't.csv': 'ordered,shipped,n\n2022-12-31 23:59:00,2023-01-02 00:01:00,2\n',
    ...Object.fromEntries(queries),
  }).test(['t.csv', '--rules', '.']);
  expect(Object.values(results).filter(({ failures }) => failures !== 1)).toEqual([]);
  expect(Object.keys(results)).toHaveLength(TRUTHS.length * 2);
});
