import { monotonicExpectation } from '../../forms/monotonic.js';

export const columnValuesToBeIncreasing = monotonicExpectation('expect_column_values_to_be_increasing', 'increasing');
