import { expr } from '../../../expression/build.js';
import { valueExpectation } from '../../forms/row-expectation.js';

export const columnValuesToBeNull = valueExpectation('expect_column_values_to_be_null', [], (value) => ({
  check: expr`${value} is null`,
  complaint: 'should be missing',
}));
