import { TestError } from '../../data/errors.js';
import { groupsOf } from '../arguments/columns.js';
import { optionalWholeNumberOf, tableOf } from '../arguments/plain.js';
import { joined, type Query, sql } from '../forms/query.js';
import type { Arguments, Rule } from '../rule.js';
import type { NamedExpr } from '../shape.js';

/** dbt_utils adds the difference between the two sides' counts to the number of differing rows. */
const FAIL_CALC = "count(*) + coalesce(abs(sum(case when which_diff = 'a_minus_b' then 1 else -1 end)), 0)";

export const equality: Rule = {
  name: 'dbt_utils.equality',
  arguments: ['compare_model', 'compare_columns', 'exclude_columns', 'precision'],
  shape(args, table) {
    const other = tableOf(args, 'compare_model');
    const columns = comparedColumns(args, table);
    const except = { keyword: 'except' } as const;
    const parts = sql`
      with a as (select ${columns} from ${{ table, tested: true }} as records),
      b as (select ${columns} from ${{ table: other }} as records)
      select 'a_minus_b' as which_diff, only_a.* from (select * from a ${except} select * from b) as only_a
      union all
      select 'b_minus_a' as which_diff, only_b.* from (select * from b ${except} select * from a) as only_b`;
    return {
      kind: 'query',
      parts,
      failCalc: FAIL_CALC,
      complaint: `The row is in only one of ${table} (a) and ${other} (b).`,
    };
  },
};

function comparedColumns(args: Arguments, table: string): Query {
  const [only, except] = [groupsOf(args, 'compare_columns'), groupsOf(args, 'exclude_columns')];
  if (only.length > 0 && except.length > 0) throw new TestError('give compare_columns or exclude_columns, not both');
  const roundTo = optionalWholeNumberOf(args, 'precision');
  if (only.length > 0 && roundTo === undefined) {
    return joined(
      only.map((named) => sql`${{ expr: named.expr, over: table }} as ${{ identifier: named.name }}`),
      ', ',
    );
  }
  const namesOf = (columns: NamedExpr[]): string[] => columns.map(({ name }) => name);
  return [{ columnsOf: table, only: only.length > 0 ? namesOf(only) : undefined, except: namesOf(except), roundTo }];
}
