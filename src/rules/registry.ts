import { DBT_RULES } from './dbt/index.js';
import { AGGREGATE_RULES } from './dbt-expectations/aggregates/index.js';
import { GENERAL_RULES } from './dbt-expectations/general/index.js';
import { MULTI_COLUMN_RULES } from './dbt-expectations/multi-column/index.js';
import { STRING_RULES } from './dbt-expectations/strings/index.js';
import { TABLE_RULES } from './dbt-expectations/table/index.js';
import { VALUE_RULES } from './dbt-expectations/values/index.js';
import { DBT_UTILS_RULES } from './dbt-utils/index.js';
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
