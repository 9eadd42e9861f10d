import type { Rule } from '../../rule.js';
import { columnValuesToBeBetween } from './column-values-to-be-between.js';
import { columnValuesToBeDecreasing } from './column-values-to-be-decreasing.js';
import { columnValuesToBeInSet } from './column-values-to-be-in-set.js';
import { columnValuesToBeInTypeList } from './column-values-to-be-in-type-list.js';
import { columnValuesToBeIncreasing } from './column-values-to-be-increasing.js';
import { columnValuesToBeNull } from './column-values-to-be-null.js';
import { columnValuesToBeOfType } from './column-values-to-be-of-type.js';
import { columnValuesToBeUnique } from './column-values-to-be-unique.js';
import { columnValuesToHaveConsistentCasing } from './column-values-to-have-consistent-casing.js';
import { columnValuesToNotBeInSet } from './column-values-to-not-be-in-set.js';
import { columnValuesToNotBeNull } from './column-values-to-not-be-null.js';

export const VALUE_RULES: readonly Rule[] = [
  columnValuesToBeBetween,
  columnValuesToBeDecreasing,
  columnValuesToBeInSet,
  columnValuesToBeInTypeList,
  columnValuesToBeIncreasing,
  columnValuesToBeNull,
  columnValuesToBeOfType,
  columnValuesToBeUnique,
  columnValuesToHaveConsistentCasing,
  columnValuesToNotBeInSet,
  columnValuesToNotBeNull,
];
