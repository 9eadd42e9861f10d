import { patternExpectation, REGEX } from '../../forms/pattern-expectation.js';

export const columnValuesToNotMatchRegexList = patternExpectation(
  'expect_column_values_to_not_match_regex_list',
  REGEX,
  { negated: true, list: true },
);
