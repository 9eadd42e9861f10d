import { patternExpectation, REGEX } from '../../forms/pattern-expectation.js';

export const columnValuesToNotMatchRegex = patternExpectation('expect_column_values_to_not_match_regex', REGEX, {
  negated: true,
});
