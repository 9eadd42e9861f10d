import { expr } from '../../expression/build.js';
import { columnOf } from '../arguments/columns.js';
import type { Rule } from '../rule.js';

export const notNull: Rule = {
  name: 'not_null',
  arguments: ['column_name'],
  shape(args) {
    const value = columnOf(args);
    return { kind: 'row', subject: value, check: expr`${value} is not null`, complaint: 'is missing' };
  },
};
