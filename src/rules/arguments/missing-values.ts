import { and, expr } from '../../expression/build.js';
import type { Expr } from '../../expression/tree.js';
import type { Arguments } from '../rule.js';
import { allOf, anyOf, conditionOf } from './expressions.js';
import { choiceOf } from './plain.js';

/** The records that `row_condition` and `ignore_row_if` leave to a test on several columns. */
export function unignoredRecords(args: Arguments, values: readonly Expr[]): Expr | undefined {
  const choices = ['all_values_are_missing', 'any_value_is_missing'] as const;
  const ignored = choiceOf(args, 'ignore_row_if', choices, 'all_values_are_missing');
  const present = values.map((value) => expr`${value} is not null`);
  return and(conditionOf(args), ignored === 'any_value_is_missing' ? allOf(present) : anyOf(present));
}
