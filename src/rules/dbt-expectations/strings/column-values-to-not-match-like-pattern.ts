import { LIKE, patternExpectation } from '../../forms/pattern-expectation.js';

export const columnValuesToNotMatchLikePattern = patternExpectation(
  'expect_column_values_to_not_match_like_pattern',
  LIKE,
  { negated: true },
);
