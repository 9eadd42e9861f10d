import { expect, test } from 'vitest';
import { aggregate } from '../../../src/engine/operators/aggregates.js';
import { count } from '../../../src/engine/operators/count.js';
import { rulesFor } from '../../support/rules.js';
import { collect, evaluated, runsOf, tableOf, testAsOperator } from './harness.js';

const sumUpTo = (options) => ({ 'dbt_expectations.expect_column_sum_to_be_between': { max_value: 5, ...options } });
const build = (windows, source) => evaluated(windows, source).pipe(aggregate(), count());
const aboutTable = ({ found = [] }) => found.flatMap(({ aboutTable = [] }) => aboutTable);

testAsOperator(rulesFor({ id: { data_type: 'integer', data_tests: [sumUpTo({})] } }), build);

test("it merges each batch's share of a group", async () => {
  const open = await runsOf(rulesFor({ n: { data_type: 'integer', data_tests: [sumUpTo({ group_by: ['g'] })] } }));
  const source = tableOf(
    't',
    [
      { g: 'a', n: 3 },
      { g: 'b', n: 3 },
    ],
    [
      { g: 'a', n: 4 },
      { g: 'b', n: 2 },
    ],
  );
  const found = (await collect(build({ open }, source), aboutTable)).flat();
  expect(found.map(({ value }) => value)).toEqual(['7']);
});

test('it answers questions about the columns at the end, from every batch', async () => {
  const exists = (name) => [name, { data_tests: ['dbt_expectations.expect_column_to_exist'] }];
  const open = await runsOf(rulesFor(Object.fromEntries(['early', 'late', 'never'].map(exists))));
  const found = (await collect(build({ open }, tableOf('t', [{ early: 1 }], [{ late: 1 }])), aboutTable)).flat();
  expect(found.map(({ attribute }) => attribute)).toEqual(['never']);
});
