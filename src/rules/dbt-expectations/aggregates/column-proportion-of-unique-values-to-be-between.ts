import { expr } from '../../../expression/build.js';
import { BETWEEN, columnMeasure, measureExpectation } from '../../forms/measure-expectation.js';

export const columnProportionOfUniqueValuesToBeBetween = measureExpectation(
  'expect_column_proportion_of_unique_values_to_be_between',
  columnMeasure('unique_proportion', (value) => expr`count(distinct ${value}) * 1.0 / nullif(count(${value}), 0)`),
  BETWEEN,
);
