import { comparedWith, DISTINCT_COUNT, measureExpectation } from '../../forms/measure-expectation.js';

export const columnDistinctCountToBeLessThan = measureExpectation(
  'expect_column_distinct_count_to_be_less_than',
  DISTINCT_COUNT,
  comparedWith('<', 'value', 'quote_values'),
);
