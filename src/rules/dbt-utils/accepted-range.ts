import { columnOf } from '../arguments/columns.js';
import { flagOf } from '../arguments/plain.js';
import { rangeOf } from '../arguments/range.js';
import type { Rule } from '../rule.js';

export const acceptedRange: Rule = {
  name: 'dbt_utils.accepted_range',
  arguments: ['column_name', 'min_value', 'max_value', 'inclusive'],
  shape(args) {
    const value = columnOf(args);
    const { holds, description } = rangeOf(args, !flagOf(args, 'inclusive', true));
    return { kind: 'row', subject: value, check: holds(value), complaint: `is not ${description}` };
  },
};
