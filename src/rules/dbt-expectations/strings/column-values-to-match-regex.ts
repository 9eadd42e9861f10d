import { patternExpectation, REGEX } from '../../forms/pattern-expectation.js';

export const columnValuesToMatchRegex = patternExpectation('expect_column_values_to_match_regex', REGEX);
