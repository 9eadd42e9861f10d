import { expr } from '../../../expression/build.js';
import { columnOf } from '../../arguments/columns.js';
import { flagOf } from '../../arguments/plain.js';
import type { Rule } from '../../rule.js';

export const columnValuesToHaveConsistentCasing: Rule = {
  name: 'dbt_expectations.expect_column_values_to_have_consistent_casing',
  arguments: ['column_name', 'display_inconsistent_columns'],
  shape(args) {
    const value = columnOf(args);
    if (flagOf(args, 'display_inconsistent_columns', false)) {
      return {
        kind: 'aggregate',
        groupBy: [{ name: 'inconsistent_columns', expr: expr`lower(${value})` }],
        measures: [{ name: 'set_count_case_insensitive', expr: expr`count(distinct ${value})` }],
        check: expr`set_count_case_insensitive <= 1`,
        subject: value,
        complaint: 'means that the value is written in several letter cases',
      };
    }
    // As in dbt_expectations, NULL is among the values on one side only.
    const nulls = expr`case when count(*) > count(${value}) then 1 else 0 end`;
    return {
      kind: 'aggregate',
      groupBy: [],
      measures: [
        { name: 'set_count', expr: expr`count(distinct ${value}) + ${nulls}` },
        { name: 'set_count_case_insensitive', expr: expr`count(distinct lower(${value}))` },
      ],
      check: expr`set_count = set_count_case_insensitive`,
      subject: value,
      complaint: 'includes NULL, or values that differ only in letter case',
    };
  },
};
