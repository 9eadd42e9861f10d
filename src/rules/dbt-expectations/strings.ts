import { expr, stringLiteral } from '../../expression/build.js';
import type { Expr } from '../../expression/tree.js';
import {
  allOf,
  anyOf,
  BETWEEN_ARGUMENTS,
  betweenOf,
  choiceOf,
  describeList,
  expressionOf,
  textOf,
  textsOf,
  undoubleQuotes,
} from '../arguments.js';
import type { Arguments, Rule } from '../rule.js';
import { valueExpectation } from './templates.js';

interface PatternKind {
  /** The argument that holds one pattern. With `_list`, it holds several. */
  readonly argument: 'regex' | 'like_pattern';
  readonly options: readonly string[];
  matches(value: Expr, pattern: Expr, args: Arguments): Expr;
}

/** As in dbt_expectations, NULL matches no regular expression. `is_raw` only changes how dbt quotes it. */
const REGEX: PatternKind = {
  argument: 'regex',
  options: ['is_raw', 'flags'],
  matches: (value, pattern, args) =>
    expr`${value} is not null and regexp_like(${value}, ${pattern}, ${stringLiteral(textOf(args, 'flags', ''))})`,
};

const LIKE: PatternKind = {
  argument: 'like_pattern',
  options: [],
  matches: (value, pattern) => expr`${value} like ${pattern}`,
};

/** One of the eight tests `expect_column_values_to_[not_]match_(regex|like_pattern)[_list]`. */
function patternExpectation(name: string, kind: PatternKind, { negated = false, list = false } = {}): Rule {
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

export const STRING_RULES: readonly Rule[] = [
  valueExpectation('expect_column_value_lengths_to_be_between', BETWEEN_ARGUMENTS, (value, args) => {
    const { holds, description } = betweenOf(args);
    return { check: holds(expr`length(${value})`), complaint: `is not ${description} characters long` };
  }),
  valueExpectation('expect_column_value_lengths_to_equal', ['value'], (value, args) => ({
    check: expr`length(${value}) = ${expressionOf(args, 'value')}`,
    complaint: `is not ${textOf(args, 'value')} characters long`,
  })),
  patternExpectation('expect_column_values_to_match_like_pattern_list', LIKE, { list: true }),
  patternExpectation('expect_column_values_to_match_like_pattern', LIKE),
  patternExpectation('expect_column_values_to_match_regex_list', REGEX, { list: true }),
  patternExpectation('expect_column_values_to_match_regex', REGEX),
  patternExpectation('expect_column_values_to_not_match_like_pattern_list', LIKE, { negated: true, list: true }),
  patternExpectation('expect_column_values_to_not_match_like_pattern', LIKE, { negated: true }),
  patternExpectation('expect_column_values_to_not_match_regex_list', REGEX, { negated: true, list: true }),
  patternExpectation('expect_column_values_to_not_match_regex', REGEX, { negated: true }),
];
