import { expr } from '../../../expression/build.js';
import { BETWEEN, columnMeasure, measureExpectation } from '../../forms/measure-expectation.js';

export const columnSumToBeBetween = measureExpectation(
  'expect_column_sum_to_be_between',
  columnMeasure('total', (value) => expr`sum(${value})`),
  BETWEEN,
);
