import { expr } from '../../../expression/build.js';
import { BETWEEN_ARGUMENTS, betweenOf } from '../../arguments/range.js';
import { valueExpectation } from '../../forms/row-expectation.js';

export const columnValueLengthsToBeBetween = valueExpectation(
  'expect_column_value_lengths_to_be_between',
  BETWEEN_ARGUMENTS,
  (value, args) => {
    const { holds, description } = betweenOf(args);
    return { check: holds(expr`length(${value})`), complaint: `is not ${description} characters long` };
  },
);
