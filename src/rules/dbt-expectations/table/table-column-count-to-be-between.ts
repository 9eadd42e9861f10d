import { optionalWholeNumberOf } from '../../arguments/plain.js';
import { requireBound } from '../../arguments/range.js';
import { columnsExpectation } from '../../forms/columns-expectation.js';

export const tableColumnCountToBeBetween = columnsExpectation(
  'expect_table_column_count_to_be_between',
  ['min_value', 'max_value'],
  (args) => {
    requireBound(args);
    return {
      kind: 'count',
      min: optionalWholeNumberOf(args, 'min_value'),
      max: optionalWholeNumberOf(args, 'max_value'),
    };
  },
);
