import { LIKE, patternExpectation } from '../../forms/pattern-expectation.js';

export const columnValuesToMatchLikePatternList = patternExpectation(
  'expect_column_values_to_match_like_pattern_list',
  LIKE,
  { list: true },
);
