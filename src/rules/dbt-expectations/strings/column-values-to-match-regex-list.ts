import { patternExpectation, REGEX } from '../../forms/pattern-expectation.js';

export const columnValuesToMatchRegexList = patternExpectation('expect_column_values_to_match_regex_list', REGEX, {
  list: true,
});
