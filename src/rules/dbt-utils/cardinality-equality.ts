import { expr } from '../../expression/build.js';
import { namedSubject } from '../arguments/columns.js';
import { tableOf, textOf } from '../arguments/plain.js';
import { selectFrom, shownKeys, sql } from '../forms/query.js';
import type { Rule } from '../rule.js';

export const cardinalityEquality: Rule = {
  name: 'dbt_utils.cardinality_equality',
  arguments: ['column_name', 'to', 'field'],
  shape(args, table) {
    const other = tableOf(args, 'to');
    const ours = namedSubject(textOf(args, 'column_name'));
    const theirs = namedSubject(textOf(args, 'field'));
    const counted = { num_rows: expr`count(*)` };
    const except = { keyword: 'except' } as const;
    const parts = sql`
      with a as (${selectFrom({ table, tested: true, groups: [ours] }, counted)} group by 1),
      b as (${selectFrom({ table: other, tested: false, groups: [theirs] }, counted)} group by 1)
      select ${shownKeys([ours])}num_rows from (
        (select * from a ${except} select * from b) union all (select * from b ${except} select * from a)
      ) as differing`;
    const complaint = `The value does not occur as often in ${table}.${ours.name} as in ${other}.${theirs.name}.`;
    return { kind: 'query', parts, subject: ours.expr, complaint };
  },
};
