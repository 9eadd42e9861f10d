import { expr } from '../../expression/build.js';
import { groupsOf } from '../arguments/columns.js';
import { tableOf } from '../arguments/plain.js';
import type { Rule } from '../rule.js';
import { groupByKeys, leadingKeys, selectFrom, shownKeys, sql } from './query.js';

interface Comparison {
  /** The result columns that hold the tested table's count, and the other's. */
  readonly counts: readonly [string, string];
  /** The result column that says by how much a group fails, and its SQL. */
  readonly excess: { readonly name: string; readonly sql: string };
  readonly complaint: string;
}

/** A dbt_utils test of two tables' row counts. A NULL group is a group, and a side without the group counts 0. */
export function rowCountRule(name: string, { counts: [ours, theirs], excess, complaint }: Comparison): Rule {
  return {
    name: `dbt_utils.${name}`,
    arguments: ['compare_model', 'group_by_columns'],
    shape(args, table) {
      const other = tableOf(args, 'compare_model');
      const groups = groupsOf(args, 'group_by_columns');
      const parts = sql`
        with sides as (
          ${selectFrom({ table, tested: true, groups }, { side: expr`1` })}
          union all
          ${selectFrom({ table: other, tested: false, groups }, { side: expr`2` })}
        ), counts as (
          select ${leadingKeys(groups)}count(case when side = 1 then 1 end) as ${ours},
            count(case when side = 2 then 1 end) as ${theirs}
          from sides${groupByKeys(groups)}
        )
        select ${shownKeys(groups)}${ours}, ${theirs}, ${excess.sql} as ${excess.name} from counts`;
      const failCalc = `coalesce(sum(${excess.name}), 0)`;
      return {
        kind: 'query',
        parts,
        valueColumn: ours,
        excess: excess.name,
        failCalc,
        complaint: `${complaint} ${other}.`,
      };
    },
  };
}
