import { BETWEEN_ARGUMENTS, betweenOf } from '../../arguments/range.js';
import { valueExpectation } from '../../forms/row-expectation.js';

export const columnValuesToBeBetween = valueExpectation(
  'expect_column_values_to_be_between',
  BETWEEN_ARGUMENTS,
  (value, args) => {
    const { holds, description } = betweenOf(args);
    return { check: holds(value), complaint: `is not ${description}` };
  },
);
