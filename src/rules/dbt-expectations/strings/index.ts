import type { Rule } from '../../rule.js';
import { columnValueLengthsToBeBetween } from './column-value-lengths-to-be-between.js';
import { columnValueLengthsToEqual } from './column-value-lengths-to-equal.js';
import { columnValuesToMatchLikePattern } from './column-values-to-match-like-pattern.js';
import { columnValuesToMatchLikePatternList } from './column-values-to-match-like-pattern-list.js';
import { columnValuesToMatchRegex } from './column-values-to-match-regex.js';
import { columnValuesToMatchRegexList } from './column-values-to-match-regex-list.js';
import { columnValuesToNotMatchLikePattern } from './column-values-to-not-match-like-pattern.js';
import { columnValuesToNotMatchLikePatternList } from './column-values-to-not-match-like-pattern-list.js';
import { columnValuesToNotMatchRegex } from './column-values-to-not-match-regex.js';
import { columnValuesToNotMatchRegexList } from './column-values-to-not-match-regex-list.js';

export const STRING_RULES: readonly Rule[] = [
  columnValueLengthsToBeBetween,
  columnValueLengthsToEqual,
  columnValuesToMatchLikePatternList,
  columnValuesToMatchLikePattern,
  columnValuesToMatchRegexList,
  columnValuesToMatchRegex,
  columnValuesToNotMatchLikePatternList,
  columnValuesToNotMatchLikePattern,
  columnValuesToNotMatchRegexList,
  columnValuesToNotMatchRegex,
];
