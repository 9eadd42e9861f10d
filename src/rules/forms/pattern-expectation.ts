import { expr, stringLiteral } from '../../expression/build.js';
import type { Expr } from '../../expression/tree.js';
import { allOf, anyOf } from '../arguments/expressions.js';
import { choiceOf, textOf, textsOf } from '../arguments/plain.js';
import { describeList, undoubleQuotes } from '../arguments/value-set.js';
import type { Arguments, Rule } from '../rule.js';
import { valueExpectation } from './row-expectation.js';

interface PatternKind {
  /** The argument that holds one pattern. With `_list`, it holds several. */
  readonly argument: 'regex' | 'like_pattern';
  readonly options: readonly string[];
  matches(value: Expr, pattern: Expr, args: Arguments): Expr;
}

/** As in dbt_expectations, NULL matches no regular expression. `is_raw` only changes how dbt quotes it. */
export const REGEX: PatternKind = {
  argument: 'regex',
  options: ['is_raw', 'flags'],
  matches: (value, pattern, args) =>
    expr`${value} is not null and regexp_like(${value}, ${pattern}, ${stringLiteral(textOf(args, 'flags', ''))})`,
};

export const LIKE: PatternKind = {
  argument: 'like_pattern',
  options: [],
  matches: (value, pattern) => expr`${value} like ${pattern}`,
};

/** One of the eight tests `expect_column_values_to_[not_]match_(regex|like_pattern)[_list]`. */
export function patternExpectation(name: string, kind: PatternKind, { negated = false, list = false } = {}): Rule {
  const own = list ? [`${kind.argument}_list`, 'match_on'] : [kind.argument];
  return valueExpectation(name, [...own, ...kind.options], (value, args) => {
    const patterns = (list ? textsOf(args, own[0]!) : [textOf(args, kind.argument)]).map(undoubleQuotes);
    const all = choiceOf(args, 'match_on', ['any', 'all'], 'any') === 'all';
    const matches = patterns.map((pattern) => kind.matches(value, stringLiteral(pattern), args));
    const conditions = negated ? matches.map((match) => expr`not ${match}`) : matches;
    const quantifier =
      patterns.length === 1 ? '' : negated ? (all ? 'one of ' : 'all of ') : all ? 'all of ' : 'any of ';
    return {
      check: all ? allOf(conditions) : anyOf(conditions),
      complaint: `${negated ? 'matches' : 'does not match'} ${quantifier}${describeList(patterns)}`,
    };
  });
}
