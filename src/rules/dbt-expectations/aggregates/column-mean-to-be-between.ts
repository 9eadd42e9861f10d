import { expr } from '../../../expression/build.js';
import { BETWEEN, columnMeasure, measureExpectation } from '../../forms/measure-expectation.js';

export const columnMeanToBeBetween = measureExpectation(
  'expect_column_mean_to_be_between',
  columnMeasure('mean', (value) => expr`avg(${value})`),
  BETWEEN,
);
