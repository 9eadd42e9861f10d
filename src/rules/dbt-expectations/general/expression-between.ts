import { textOf } from '../../arguments/plain.js';
import { BETWEEN_ARGUMENTS, betweenOf } from '../../arguments/range.js';
import { FREE_ARGUMENTS, freeExpectation } from '../../forms/free-expectation.js';
import type { Rule } from '../../rule.js';

export const expressionBetween: Rule = {
  name: 'dbt_expectations.expression_between',
  arguments: [...FREE_ARGUMENTS, ...BETWEEN_ARGUMENTS],
  shape(args) {
    const { holds, description } = betweenOf(args);
    return freeExpectation(args, holds, `does not keep ${textOf(args, 'expression').trim()} ${description}`);
  },
};
