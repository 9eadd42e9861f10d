import { expr } from '../../../expression/build.js';
import { BETWEEN, columnMeasure, measureExpectation } from '../../forms/measure-expectation.js';

export const columnMaxToBeBetween = measureExpectation(
  'expect_column_max_to_be_between',
  columnMeasure('maximum', (value) => expr`max(${value})`),
  BETWEEN,
);
