import type { Rule } from '../../rule.js';
import { columnToExist } from './column-to-exist.js';
import { groupedRowValuesToHaveRecentData } from './grouped-row-values-to-have-recent-data.js';
import { rowValuesToHaveDataForEveryNDatepart } from './row-values-to-have-data-for-every-n-datepart.js';
import { rowValuesToHaveRecentData } from './row-values-to-have-recent-data.js';
import { tableAggregationToEqualOtherTable } from './table-aggregation-to-equal-other-table.js';
import { tableColumnCountToBeBetween } from './table-column-count-to-be-between.js';
import { tableColumnCountToEqual } from './table-column-count-to-equal.js';
import { tableColumnCountToEqualOtherTable } from './table-column-count-to-equal-other-table.js';
import { tableColumnsToContainSet } from './table-columns-to-contain-set.js';
import { tableColumnsToMatchOrderedList } from './table-columns-to-match-ordered-list.js';
import { tableColumnsToMatchSet } from './table-columns-to-match-set.js';
import { tableColumnsToNotContainSet } from './table-columns-to-not-contain-set.js';
import { tableRowCountToBeBetween } from './table-row-count-to-be-between.js';
import { tableRowCountToEqual } from './table-row-count-to-equal.js';
import { tableRowCountToEqualOtherTable } from './table-row-count-to-equal-other-table.js';
import { tableRowCountToEqualOtherTableTimesFactor } from './table-row-count-to-equal-other-table-times-factor.js';

export const TABLE_RULES: readonly Rule[] = [
  columnToExist,
  groupedRowValuesToHaveRecentData,
  rowValuesToHaveDataForEveryNDatepart,
  rowValuesToHaveRecentData,
  tableAggregationToEqualOtherTable,
  tableColumnCountToBeBetween,
  tableColumnCountToEqualOtherTable,
  tableColumnCountToEqual,
  tableColumnsToContainSet,
  tableColumnsToMatchOrderedList,
  tableColumnsToMatchSet,
  tableColumnsToNotContainSet,
  tableRowCountToBeBetween,
  tableRowCountToEqualOtherTableTimesFactor,
  tableRowCountToEqualOtherTable,
  tableRowCountToEqual,
];
