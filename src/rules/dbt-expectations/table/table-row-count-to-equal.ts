import { comparedWith, measureExpectation, ROW_COUNT } from '../../forms/measure-expectation.js';

export const tableRowCountToEqual = measureExpectation(
  'expect_table_row_count_to_equal',
  ROW_COUNT,
  comparedWith('=', 'value'),
);
