import { columnNamesExpectation } from '../../forms/columns-expectation.js';

export const tableColumnsToMatchSet = columnNamesExpectation('expect_table_columns_to_match_set', 'set');
