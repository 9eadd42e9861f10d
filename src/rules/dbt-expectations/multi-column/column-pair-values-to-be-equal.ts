import { expr } from '../../../expression/build.js';
import { columnOf } from '../../arguments/columns.js';
import { textOf } from '../../arguments/plain.js';
import { recordExpectation } from '../../forms/row-expectation.js';

export const columnPairValuesToBeEqual = recordExpectation(
  'expect_column_pair_values_to_be_equal',
  ['column_A', 'column_B'],
  (args) => ({
    subject: columnOf(args, 'column_A'),
    check: expr`${columnOf(args, 'column_A')} = ${columnOf(args, 'column_B')}`,
    complaint: `is not equal to ${textOf(args, 'column_B')}`,
  }),
);
