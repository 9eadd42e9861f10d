import { expr } from '../../expression/build.js';
import { columnOf } from '../arguments/columns.js';
import { valueSetOf } from '../arguments/value-set.js';
import type { Rule } from '../rule.js';

export const notAcceptedValues: Rule = {
  name: 'dbt_utils.not_accepted_values',
  arguments: ['column_name', 'values', 'quote'],
  shape(args) {
    const value = columnOf(args);
    return {
      kind: 'row',
      subject: value,
      check: expr`${value} not in (${valueSetOf(args, 'values', 'quote', { forbidden: true }).values})`,
      complaint: 'is a forbidden value',
      distinct: { value: 'value_field', count: 'n_records' },
    };
  },
};
