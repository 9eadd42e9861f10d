import { expr } from '../expression/build.js';
import { columnOf, tableOf, valueSetOf, withinOf } from './arguments.js';
import type { Rule } from './rule.js';

const acceptedValues: Rule = {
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

export const notNull: Rule = {
  name: 'not_null',
  arguments: ['column_name'],
  shape(args) {
    const value = columnOf(args);
    return { kind: 'row', subject: value, check: expr`${value} is not null`, complaint: 'is missing' };
  },
};

const relationships: Rule = {
  name: 'relationships',
  arguments: ['column_name', 'to', 'field'],
  shape: (args) => ({
    kind: 'lookup',
    key: { name: 'from_field', expr: columnOf(args) },
    parent: { table: tableOf(args, 'to'), key: columnOf(args, 'field') },
  }),
};

export const unique: Rule = {
  name: 'unique',
  arguments: ['column_name', 'within'],
  shape: (args) => ({
    kind: 'duplicate',
    within: withinOf(args),
    keys: [{ name: 'unique_field', expr: columnOf(args) }],
    nulls: 'ignored',
    count: { name: 'n_records', stored: true },
  }),
};

export const DBT_RULES: readonly Rule[] = [acceptedValues, notNull, relationships, unique];
