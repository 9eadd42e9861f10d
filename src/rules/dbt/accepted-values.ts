import { expr } from '../../expression/build.js';
import { columnOf } from '../arguments/columns.js';
import { valueSetOf } from '../arguments/value-set.js';
import type { Rule } from '../rule.js';

export const acceptedValues: Rule = {
  name: 'accepted_values',
  arguments: ['column_name', 'values', 'quote'],
  shape(args) {
    const value = columnOf(args);
    const { values, texts, description } = valueSetOf(args, 'values', 'quote');
    return {
      kind: 'row',
      subject: value,
      check: expr`${value} in (${values})`,
      complaint: `is not one of ${description}`,
      accepted: texts,
      distinct: { value: 'value_field', count: 'n_records' },
    };
  },
};
