import { expect, test } from 'vitest';
import { runQueries } from '../../../src/engine/operators/queries.js';
import { rulesFor } from '../../support/rules.js';
import { collect, evaluated, runsOf, tableOf, testAsOperator } from './harness.js';

const medianUpTo = (options) => ({
  'dbt_expectations.expect_column_median_to_be_between': { max_value: 5, ...options },
});
const rulesOf = (...tests) => rulesFor({ id: { data_type: 'integer', data_tests: tests } });
const build = (windows, source) => evaluated(windows, source).pipe(runQueries());
const resultRows = ({ found = [] }) => found.flatMap(({ resultRows = [] }) => resultRows);

testAsOperator(rulesOf(medianUpTo({})), build);

test.each([
  [[1, 2], [9], 0],
  [[1, 8], [9], 1],
])('a query sees the records of every batch: %j and %j', async (first, second, failures) => {
  const source = tableOf('t', ...[first, second].map((ids) => ids.map((id) => ({ id }))));
  const rows = await collect(build({ open: await runsOf(rulesOf(medianUpTo({}))) }, source), resultRows);
  expect(rows.flat()).toHaveLength(failures);
});

test('a query that fails stops its own test, and the next one still runs', async () => {
  const rules = rulesOf(
    medianUpTo({ name: 'broken', row_condition: 'id / (id - 9) > 0' }),
    medianUpTo({ name: 'sound' }),
  );
  const outcome = (message) =>
    message.kind === 'test-end' ? [message.test.test.name, message.test.running] : undefined;
  expect(await collect(build({ open: await runsOf(rules) }, tableOf('t', [{ id: 9 }])), outcome)).toEqual([
    ['broken', false],
    ['sound', true],
  ]);
});
