import { columnNamesExpectation } from '../../forms/columns-expectation.js';

export const tableColumnsToNotContainSet = columnNamesExpectation(
  'expect_table_columns_to_not_contain_set',
  'excludes',
);
