import { TestError } from '../../data/errors.js';
import type { Expr } from '../../expression/tree.js';
import type { Arguments } from '../rule.js';
import { allOf, call, expressionOf } from './expressions.js';
import { flagOf, isGiven, textOf } from './plain.js';

export interface Range {
  holds(value: Expr): Expr;
  /** The operator and the bound of each end that was given. */
  readonly ends: readonly { readonly operator: string; readonly bound: Expr }[];
  /** "between 1 and 5", "at least 1". */
  readonly description: string;
}

const WORDS = { '>': 'greater than', '>=': 'at least', '<': 'less than', '<=': 'at most' };

/** From `min_value` and `max_value`, either or both of which may be missing. */
export function rangeOf(args: Arguments, strict: boolean): Range {
  const candidates = [
    { name: 'min_value', operator: strict ? '>' : '>=' },
    { name: 'max_value', operator: strict ? '<' : '<=' },
  ] as const;
  const ends = candidates
    .filter(({ name }) => isGiven(args, name))
    .map(({ name, operator }) => ({ operator, bound: expressionOf(args, name), text: textOf(args, name) }));
  return {
    ends,
    holds: (value) => allOf(ends.map(({ operator, bound }) => call(operator, value, bound))),
    description:
      ends.length === 2
        ? `${strict ? 'strictly ' : ''}between ${ends[0]!.text} and ${ends[1]!.text}`
        : ends.map(({ operator, text }) => `${WORDS[operator]} ${text}`).join(),
  };
}

export const BETWEEN_ARGUMENTS = ['min_value', 'max_value', 'strictly'];

/** The range of dbt_expectations, which needs at least one end. */
export function betweenOf(args: Arguments): Range {
  requireBound(args);
  return rangeOf(args, flagOf(args, 'strictly', false));
}

export function requireBound(args: Arguments): void {
  if (!isGiven(args, 'min_value') && !isGiven(args, 'max_value')) {
    throw new TestError('give min_value, max_value or both');
  }
}
