import { TestError } from '../../../data/errors.js';
import { columnOf } from '../../arguments/columns.js';
import { allOf, anyOf, call, parseArgument } from '../../arguments/expressions.js';
import { listOf, pasted, textOf } from '../../arguments/plain.js';
import { recordExpectation } from '../../forms/row-expectation.js';

export const columnPairValuesToBeInSet = recordExpectation(
  'expect_column_pair_values_to_be_in_set',
  ['column_A', 'column_B', 'value_pairs_set'],
  (args) => {
    const columns = [columnOf(args, 'column_A'), columnOf(args, 'column_B')];
    const matches = listOf(args, 'value_pairs_set').map((pair) => {
      if (!Array.isArray(pair) || pair.length !== 2)
        throw new TestError('value_pairs_set must be a list of pairs, such as [[0, 1], [1, 0]]');
      const values = pair.map((item) => parseArgument(pasted(item, 'value_pairs_set'), 'value_pairs_set', args));
      return allOf(values.map((value, index) => call('=', columns[index]!, value)));
    });
    return {
      subject: columns[0],
      check: anyOf(matches),
      complaint: `is not an accepted pair with this ${textOf(args, 'column_B')}`,
    };
  },
);
