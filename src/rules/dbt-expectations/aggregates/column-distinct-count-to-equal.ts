import { comparedWith, DISTINCT_COUNT, measureExpectation } from '../../forms/measure-expectation.js';

export const columnDistinctCountToEqual = measureExpectation(
  'expect_column_distinct_count_to_equal',
  DISTINCT_COUNT,
  comparedWith('=', 'value', 'quote_values'),
);
