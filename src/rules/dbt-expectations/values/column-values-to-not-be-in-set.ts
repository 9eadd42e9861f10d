import { call } from '../../arguments/expressions.js';
import { valueSetOf } from '../../arguments/value-set.js';
import { valueExpectation } from '../../forms/row-expectation.js';

export const columnValuesToNotBeInSet = valueExpectation(
  'expect_column_values_to_not_be_in_set',
  ['value_set', 'quote_values'],
  (value, args) => ({
    check: call('not', call('in', value, ...valueSetOf(args, 'value_set', 'quote_values').values)),
    complaint: 'is a forbidden value',
    scaffolding: [{ name: 'value_field', expr: value }],
  }),
);
