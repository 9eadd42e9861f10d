import { expr } from '../../../expression/build.js';
import { expressionOf } from '../../arguments/expressions.js';
import { textOf } from '../../arguments/plain.js';
import { valueExpectation } from '../../forms/row-expectation.js';

export const columnValueLengthsToEqual = valueExpectation(
  'expect_column_value_lengths_to_equal',
  ['value'],
  (value, args) => ({
    check: expr`length(${value}) = ${expressionOf(args, 'value')}`,
    complaint: `is not ${textOf(args, 'value')} characters long`,
  }),
);
