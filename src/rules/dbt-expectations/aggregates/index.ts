import type { Rule } from '../../rule.js';
import { columnDistinctCountToBeGreaterThan } from './column-distinct-count-to-be-greater-than.js';
import { columnDistinctCountToBeLessThan } from './column-distinct-count-to-be-less-than.js';
import { columnDistinctCountToEqual } from './column-distinct-count-to-equal.js';
import { columnDistinctCountToEqualOtherTable } from './column-distinct-count-to-equal-other-table.js';
import { columnDistinctValuesToBeInSet } from './column-distinct-values-to-be-in-set.js';
import { columnDistinctValuesToContainSet } from './column-distinct-values-to-contain-set.js';
import { columnDistinctValuesToEqualSet } from './column-distinct-values-to-equal-set.js';
import { columnMaxToBeBetween } from './column-max-to-be-between.js';
import { columnMeanToBeBetween } from './column-mean-to-be-between.js';
import { columnMedianToBeBetween } from './column-median-to-be-between.js';
import { columnMinToBeBetween } from './column-min-to-be-between.js';
import { columnMostCommonValueToBeInSet } from './column-most-common-value-to-be-in-set.js';
import { columnProportionOfUniqueValuesToBeBetween } from './column-proportion-of-unique-values-to-be-between.js';
import { columnQuantileValuesToBeBetween } from './column-quantile-values-to-be-between.js';
import { columnStdevToBeBetween } from './column-stdev-to-be-between.js';
import { columnSumToBeBetween } from './column-sum-to-be-between.js';
import { columnUniqueValueCountToBeBetween } from './column-unique-value-count-to-be-between.js';
import { columnValuesToBeWithinNMovingStdevs } from './column-values-to-be-within-n-moving-stdevs.js';
import { columnValuesToBeWithinNStdevs } from './column-values-to-be-within-n-stdevs.js';

export const AGGREGATE_RULES: readonly Rule[] = [
  columnDistinctCountToBeGreaterThan,
  columnDistinctCountToBeLessThan,
  columnDistinctCountToEqualOtherTable,
  columnDistinctCountToEqual,
  columnDistinctValuesToBeInSet,
  columnDistinctValuesToContainSet,
  columnDistinctValuesToEqualSet,
  columnMaxToBeBetween,
  columnMeanToBeBetween,
  columnMedianToBeBetween,
  columnMinToBeBetween,
  columnMostCommonValueToBeInSet,
  columnProportionOfUniqueValuesToBeBetween,
  columnQuantileValuesToBeBetween,
  columnStdevToBeBetween,
  columnSumToBeBetween,
  columnUniqueValueCountToBeBetween,
  columnValuesToBeWithinNMovingStdevs,
  columnValuesToBeWithinNStdevs,
];
