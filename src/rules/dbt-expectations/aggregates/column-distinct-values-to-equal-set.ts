import { listedValuesExpectation } from '../../forms/listed-values.js';

export const columnDistinctValuesToEqualSet = listedValuesExpectation('expect_column_distinct_values_to_equal_set', {
  exactly: true,
});
