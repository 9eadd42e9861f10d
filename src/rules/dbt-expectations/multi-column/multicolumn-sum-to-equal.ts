import { expr, subject } from '../../../expression/build.js';
import { textsOf } from '../../arguments/plain.js';
import { comparedWith, measureExpectation } from '../../forms/measure-expectation.js';

export const multicolumnSumToEqual = measureExpectation(
  'expect_multicolumn_sum_to_equal',
  {
    name: 'total',
    arguments: ['column_list'],
    of(args) {
      const values = textsOf(args, 'column_list').map(subject);
      const sums = values.map((value) => expr`sum(${value})`);
      return { expr: sums.reduce((total, sum) => expr`${total} + ${sum}`), subject: values[0] };
    },
  },
  comparedWith('=', 'sum_total'),
);
