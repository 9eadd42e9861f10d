import { comparedWith, DISTINCT_COUNT, measureExpectation } from '../../forms/measure-expectation.js';

export const columnDistinctCountToBeGreaterThan = measureExpectation(
  'expect_column_distinct_count_to_be_greater_than',
  DISTINCT_COUNT,
  comparedWith('>', 'value', 'quote_values'),
);
