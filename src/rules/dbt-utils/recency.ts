import { expr } from '../../expression/build.js';
import type { Expr } from '../../expression/tree.js';
import { columnOf, groupsOf } from '../arguments/columns.js';
import { periodOf } from '../arguments/period.js';
import { flagOf } from '../arguments/plain.js';
import type { Rule } from '../rule.js';

export const recency: Rule = {
  name: 'dbt_utils.recency',
  arguments: ['field', 'datepart', 'interval', 'ignore_time_component', 'group_by_columns'],
  shape(args) {
    const value = columnOf(args, 'field');
    const { interval, description } = periodOf(args);
    const byDay = flagOf(args, 'ignore_time_component', false);
    const coarsened = (moment: Expr): Expr => (byDay ? expr`cast(${moment} as date)` : moment);
    const threshold = coarsened(expr`current_timestamp - ${interval}`);
    return {
      kind: 'aggregate',
      groupBy: groupsOf(args, 'group_by_columns'),
      measures: [{ name: 'most_recent', expr: coarsened(expr`max(cast(${value} as timestamptz))`) }],
      check: expr`most_recent is not null and most_recent >= ${threshold}`,
      subject: value,
      complaint: `is not within the last ${description}`,
      scaffolding: [{ name: 'threshold', expr: threshold }],
    };
  },
};
