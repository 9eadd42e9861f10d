import { expect, it } from 'vitest';
import { dbtTest } from '../../src/config/code/index.js';
import { TestError } from '../../src/data/errors.js';
import { RULES } from '../../src/rules/registry.js';

const shapeOf = (name, args) => dbtTest(name, args).build('orders').shape;
const column_name = 'x';

it.each(RULES)('$name refuses to run with no arguments', ({ name }) => {
  expect(() => shapeOf(name, {})).toThrow(TestError);
});

it.each([
  ['not_null', {}, 'put the test under a column'],
  ['accepted_values', { column_name, values: [] }, 'values is empty'],
  ['accepted_values', { column_name, values: 'a' }, 'values must be a list'],
  ['accepted_values', { column_name, values: [['a']] }, 'values takes plain values'],
  ['accepted_values', { column_name, values: [null], quote: false }, 'holds only null'],
  ['accepted_values', { column_name, values: ['a'], quote: 'maybe' }, 'quote must be true or false'],
  ['relationships', { column_name, to: 'select 1', field: 'id' }, "such as ref('customers')"],
  ['dbt_utils.accepted_range', { column_name, min_value: '2025-01-31' }, `quote it twice, as "'2025-01-31'"`],
  ['dbt_utils.accepted_range', { column_name, min_value: '1 +' }, 'min_value: '],
  ['dbt_utils.recency', { field: 'x', datepart: 'fortnight', interval: 1 }, 'datepart must be one of second'],
  ['dbt_utils.recency', { field: 'x', datepart: 'day', interval: 1.5 }, 'interval must be a whole number'],
  ['dbt_utils.equality', { compare_model: 'b', compare_columns: ['a'], exclude_columns: ['b'] }, 'not both'],
  ['dbt_expectations.expect_column_values_to_be_between', { column_name }, 'min_value, max_value or both'],
  [
    'dbt_expectations.expect_column_quantile_values_to_be_between',
    { column_name, quantile: 95, min_value: 0 },
    'from 0 to 1',
  ],
  [
    'dbt_expectations.expect_column_pair_values_to_be_in_set',
    { column_A: 'a', column_B: 'b', value_pairs_set: [[1]] },
    'list of pairs',
  ],
  [
    'dbt_expectations.expect_table_row_count_to_equal_other_table',
    { compare_model: 'b', group_by: ['a'], compare_group_by: ['a', 'b'] },
    'same number',
  ],
])('%s explains what is wrong with %j', (name, args, message) => {
  expect(() => shapeOf(name, args)).toThrow(message);
});

it('splits a string of groups at its outer commas only', () => {
  const { groupBy } = shapeOf('dbt_utils.not_constant', {
    column_name,
    group_by_columns: `a, coalesce(b, ','), "c,d"`,
  });
  expect(groupBy.map(({ name }) => name)).toEqual(['a', "coalesce(b, ',')", 'c,d']);
});

it("keeps a user's text out of the SQL of a query", () => {
  const { parts } = shapeOf('dbt_utils.sequential_values', { column_name: 'my "col"', group_by_columns: ['my group'] });
  expect(parts.filter((part) => typeof part === 'string').join('')).not.toContain('my ');
});
