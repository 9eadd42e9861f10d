import { and, expr } from '../../expression/build.js';
import type { Expr } from '../../expression/tree.js';
import { conditionOf } from '../arguments/expressions.js';
import { periodOf } from '../arguments/period.js';
import type { Arguments } from '../rule.js';

/** When the latest record that is not in the future happened, and when that is too long ago. */
export function recentData(
  args: Arguments,
  value: Expr,
): { filter: Expr | undefined; latest: Expr; cutoff: Expr; complaint: string } {
  const moment = expr`cast(${value} as timestamptz)`;
  const { interval, description } = periodOf(args);
  return {
    filter: and(conditionOf(args), expr`${moment} <= current_timestamp`),
    latest: expr`max(${moment})`,
    cutoff: expr`current_timestamp - ${interval}`,
    complaint: `is not within the last ${description}`,
  };
}
