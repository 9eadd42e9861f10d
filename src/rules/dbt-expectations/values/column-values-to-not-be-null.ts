import { expr } from '../../../expression/build.js';
import { valueExpectation } from '../../forms/row-expectation.js';

export const columnValuesToNotBeNull = valueExpectation('expect_column_values_to_not_be_null', [], (value) => ({
  check: expr`${value} is not null`,
  complaint: 'is missing',
}));
