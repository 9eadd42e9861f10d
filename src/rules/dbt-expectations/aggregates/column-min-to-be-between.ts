import { expr } from '../../../expression/build.js';
import { BETWEEN, columnMeasure, measureExpectation } from '../../forms/measure-expectation.js';

export const columnMinToBeBetween = measureExpectation(
  'expect_column_min_to_be_between',
  columnMeasure('minimum', (value) => expr`min(${value})`),
  BETWEEN,
);
