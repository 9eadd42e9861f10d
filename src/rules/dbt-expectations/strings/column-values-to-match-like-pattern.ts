import { LIKE, patternExpectation } from '../../forms/pattern-expectation.js';

export const columnValuesToMatchLikePattern = patternExpectation('expect_column_values_to_match_like_pattern', LIKE);
