import { LIKE, patternExpectation } from '../../forms/pattern-expectation.js';

export const columnValuesToNotMatchLikePatternList = patternExpectation(
  'expect_column_values_to_not_match_like_pattern_list',
  LIKE,
  { negated: true, list: true },
);
