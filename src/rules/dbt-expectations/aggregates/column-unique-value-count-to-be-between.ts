import { BETWEEN, DISTINCT_COUNT, measureExpectation } from '../../forms/measure-expectation.js';

export const columnUniqueValueCountToBeBetween = measureExpectation(
  'expect_column_unique_value_count_to_be_between',
  DISTINCT_COUNT,
  BETWEEN,
);
