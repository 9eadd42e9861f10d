import { membership, valueExpectation } from '../../forms/row-expectation.js';

export const columnDistinctValuesToBeInSet = valueExpectation(
  'expect_column_distinct_values_to_be_in_set',
  ['value_set', 'quote_values'],
  (value, args) => ({
    ...membership(value, args),
    distinct: { value: 'value_field', count: 'n_records' },
    scaffolding: undefined,
  }),
);
