import { columnNamesExpectation } from '../../forms/columns-expectation.js';

export const tableColumnsToMatchOrderedList = columnNamesExpectation(
  'expect_table_columns_to_match_ordered_list',
  'list',
);
