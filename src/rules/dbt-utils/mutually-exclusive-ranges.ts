import { columnOf, groupsOf } from '../arguments/columns.js';
import { choiceOf, flagOf } from '../arguments/plain.js';
import { partitionByKeys, selectFrom, shownKeys, sql } from '../forms/query.js';
import type { Rule } from '../rule.js';

const GAPS = {
  allowed: { operator: '<=', words: 'less_than_or_equal_to', fault: 'overlaps' },
  not_allowed: { operator: '=', words: 'equal_to', fault: 'does not end at the start of' },
  required: { operator: '<', words: 'less_than', fault: 'touches or overlaps' },
};

export const mutuallyExclusiveRanges: Rule = {
  name: 'dbt_utils.mutually_exclusive_ranges',
  arguments: ['lower_bound_column', 'upper_bound_column', 'partition_by', 'gaps', 'zero_length_range_allowed'],
  shape(args, table) {
    const bounds = {
      lower_bound: columnOf(args, 'lower_bound_column'),
      upper_bound: columnOf(args, 'upper_bound_column'),
    };
    const groups = groupsOf(args, 'partition_by');
    const gap = GAPS[choiceOf(args, 'gaps', ['allowed', 'not_allowed', 'required'], 'allowed')];
    const length = flagOf(args, 'zero_length_range_allowed', false) ? GAPS.allowed : GAPS.required;
    const wellFormed = `lower_bound_${length.words}_upper_bound`;
    const wellSpaced = `upper_bound_${gap.words}_next_lower_bound`;
    const inOrder = `over (${partitionByKeys(groups)}order by lower_bound nulls last, upper_bound nulls last)`;
    const shown = groups.length === 1 ? [{ ...groups[0]!, name: 'partition_by_col' }] : groups;
    const parts = sql`
      with tested as (
        ${selectFrom({ table, tested: true, groups }, bounds)}
      ), paired as (
        select tested.*, lead(lower_bound) ${inOrder} as next_lower_bound, (lead(1) ${inOrder}) is null as is_last_record
        from tested
      ), judged as (
        select ${shownKeys(shown)}lower_bound, upper_bound, next_lower_bound, is_last_record,
          coalesce(lower_bound ${length.operator} upper_bound, false) as ${wellFormed},
          coalesce(upper_bound ${gap.operator} next_lower_bound, is_last_record) as ${wellSpaced}
        from paired
      )
      select * from judged where not (${wellFormed} and ${wellSpaced})`;
    const complaint = `The range lacks a bound, does not end after its start, or ${gap.fault} the next one.`;
    return {
      kind: 'query',
      parts,
      subject: bounds.lower_bound,
      valueColumn: 'lower_bound',
      sorts: Object.values(bounds),
      complaint,
    };
  },
};
