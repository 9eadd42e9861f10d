import { parseExpression } from '../../expression/parse.js';
import type { Expr } from '../../expression/tree.js';
import type { Arguments } from '../rule.js';
import { choiceOf, wholeNumberOf } from './plain.js';

export const DATE_PARTS = ['second', 'minute', 'hour', 'day', 'week', 'month', 'quarter', 'year'];

export interface Period {
  readonly interval: Expr;
  /** "3 days". */
  readonly description: string;
}

/** From `interval` and `datepart`. */
export function periodOf(args: Arguments, defaultCount?: number): Period {
  const count = wholeNumberOf(args, 'interval', defaultCount);
  const part = choiceOf(args, 'datepart', DATE_PARTS);
  return {
    interval: intervalOf(count, part),
    description: `${count} ${part}${count === 1 ? '' : 's'}`,
  };
}

export function intervalOf(count: number, part: string): Expr {
  return parseExpression(part === 'quarter' ? `interval '${count * 3} month'` : `interval '${count} ${part}'`);
}
