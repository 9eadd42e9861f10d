import { columnOf } from '../../arguments/columns.js';
import { call } from '../../arguments/expressions.js';
import { flagOf, textOf } from '../../arguments/plain.js';
import { recordExpectation } from '../../forms/row-expectation.js';

export const columnPairValuesAToBeGreaterThanB = recordExpectation(
  'expect_column_pair_values_A_to_be_greater_than_B',
  ['column_A', 'column_B', 'or_equal'],
  (args) => {
    const orEqual = flagOf(args, 'or_equal', false);
    return {
      subject: columnOf(args, 'column_A'),
      check: call(orEqual ? '>=' : '>', columnOf(args, 'column_A'), columnOf(args, 'column_B')),
      complaint: `is ${orEqual ? 'less than' : 'not greater than'} ${textOf(args, 'column_B')}`,
    };
  },
);
