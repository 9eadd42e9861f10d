import { membership, valueExpectation } from '../../forms/row-expectation.js';

export const columnValuesToBeInSet = valueExpectation(
  'expect_column_values_to_be_in_set',
  ['value_set', 'quote_values'],
  (value, args) => ({
    ...membership(value, args),
    scaffolding: [{ name: 'value_field', expr: value }],
  }),
);
