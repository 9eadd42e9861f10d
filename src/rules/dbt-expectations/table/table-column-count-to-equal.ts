import { wholeNumberOf } from '../../arguments/plain.js';
import { columnsExpectation } from '../../forms/columns-expectation.js';

export const tableColumnCountToEqual = columnsExpectation('expect_table_column_count_to_equal', ['value'], (args) => {
  const count = wholeNumberOf(args, 'value');
  return { kind: 'count', min: count, max: count };
});
