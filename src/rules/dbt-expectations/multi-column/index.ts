import type { Rule } from '../../rule.js';
import { columnPairValuesAToBeGreaterThanB } from './column-pair-values-a-to-be-greater-than-b.js';
import { columnPairValuesToBeEqual } from './column-pair-values-to-be-equal.js';
import { columnPairValuesToBeInSet } from './column-pair-values-to-be-in-set.js';
import { compoundColumnsToBeUnique } from './compound-columns-to-be-unique.js';
import { multicolumnSumToEqual } from './multicolumn-sum-to-equal.js';
import { selectColumnValuesToBeUniqueWithinRecord } from './select-column-values-to-be-unique-within-record.js';

export const MULTI_COLUMN_RULES: readonly Rule[] = [
  columnPairValuesAToBeGreaterThanB,
  columnPairValuesToBeEqual,
  columnPairValuesToBeInSet,
  compoundColumnsToBeUnique,
  multicolumnSumToEqual,
  selectColumnValuesToBeUniqueWithinRecord,
];
