import { listedValuesExpectation } from '../../forms/listed-values.js';

export const columnDistinctValuesToContainSet = listedValuesExpectation(
  'expect_column_distinct_values_to_contain_set',
  { exactly: false },
);
