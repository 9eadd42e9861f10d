import { columnNamesExpectation } from '../../forms/columns-expectation.js';

export const tableColumnsToContainSet = columnNamesExpectation('expect_table_columns_to_contain_set', 'contains');
