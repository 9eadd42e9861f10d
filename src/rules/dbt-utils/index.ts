import type { Rule } from '../rule.js';
import { acceptedRange } from './accepted-range.js';
import { atLeastOne } from './at-least-one.js';
import { cardinalityEquality } from './cardinality-equality.js';
import { equalRowcount } from './equal-rowcount.js';
import { equality } from './equality.js';
import { expressionIsTrue } from './expression-is-true.js';
import { fewerRowsThan } from './fewer-rows-than.js';
import { mutuallyExclusiveRanges } from './mutually-exclusive-ranges.js';
import { notAcceptedValues } from './not-accepted-values.js';
import { notConstant } from './not-constant.js';
import { notEmptyString } from './not-empty-string.js';
import { notNullProportion } from './not-null-proportion.js';
import { recency } from './recency.js';
import { relationshipsWhere } from './relationships-where.js';
import { sequentialValues } from './sequential-values.js';
import { uniqueCombinationOfColumns } from './unique-combination-of-columns.js';

export const DBT_UTILS_RULES: readonly Rule[] = [
  acceptedRange,
  atLeastOne,
  cardinalityEquality,
  equalRowcount,
  equality,
  expressionIsTrue,
  fewerRowsThan,
  mutuallyExclusiveRanges,
  notAcceptedValues,
  notConstant,
  notEmptyString,
  notNullProportion,
  recency,
  relationshipsWhere,
  sequentialValues,
  uniqueCombinationOfColumns,
];
