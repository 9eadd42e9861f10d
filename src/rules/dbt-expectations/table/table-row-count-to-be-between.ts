import { BETWEEN, measureExpectation, ROW_COUNT } from '../../forms/measure-expectation.js';

export const tableRowCountToBeBetween = measureExpectation('expect_table_row_count_to_be_between', ROW_COUNT, BETWEEN);
