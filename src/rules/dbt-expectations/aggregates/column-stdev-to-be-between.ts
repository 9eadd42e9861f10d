import { expr } from '../../../expression/build.js';
import { BETWEEN, columnMeasure, measureExpectation } from '../../forms/measure-expectation.js';

export const columnStdevToBeBetween = measureExpectation(
  'expect_column_stdev_to_be_between',
  columnMeasure('stdev', (value) => expr`stddev_samp(${value})`),
  BETWEEN,
);
