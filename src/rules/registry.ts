import { DBT_RULES } from './dbt.js';
import { AGGREGATE_RULES } from './dbt-expectations/aggregates.js';
import { GENERAL_RULES } from './dbt-expectations/general.js';
import { MULTI_COLUMN_RULES } from './dbt-expectations/multi-column.js';
import { STRING_RULES } from './dbt-expectations/strings.js';
import { TABLE_RULES } from './dbt-expectations/table.js';
import { VALUE_RULES } from './dbt-expectations/values.js';
import { DBT_UTILS_RULES } from './dbt-utils.js';
import type { Rule } from './rule.js';

export const RULES: readonly Rule[] = [
  ...DBT_RULES,
  ...DBT_UTILS_RULES,
  ...VALUE_RULES,
  ...STRING_RULES,
  ...MULTI_COLUMN_RULES,
  ...AGGREGATE_RULES,
  ...TABLE_RULES,
  ...GENERAL_RULES,
];

/** @param name With its package: `dbt_utils.accepted_range`. */
export function findRule(name: string): Rule | undefined {
  return RULES.find((rule) => rule.name === name);
}
