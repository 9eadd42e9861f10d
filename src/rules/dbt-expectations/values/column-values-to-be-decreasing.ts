import { monotonicExpectation } from '../../forms/monotonic.js';

export const columnValuesToBeDecreasing = monotonicExpectation('expect_column_values_to_be_decreasing', 'decreasing');
