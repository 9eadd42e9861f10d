import { expr } from '../../expression/build.js';
import { columnOf } from '../arguments/columns.js';
import { flagOf } from '../arguments/plain.js';
import type { Rule } from '../rule.js';

export const notEmptyString: Rule = {
  name: 'dbt_utils.not_empty_string',
  arguments: ['column_name', 'trim_whitespace'],
  shape(args) {
    const value = columnOf(args);
    return flagOf(args, 'trim_whitespace', true)
      ? { kind: 'row', subject: value, check: expr`trim(${value}) <> ''`, complaint: 'is empty, or only spaces' }
      : { kind: 'row', subject: value, check: expr`${value} <> ''`, complaint: 'is empty' };
  },
};
