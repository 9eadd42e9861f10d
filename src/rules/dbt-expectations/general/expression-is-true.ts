import { continued } from '../../arguments/expressions.js';
import { textOf } from '../../arguments/plain.js';
import { FREE_ARGUMENTS, freeExpectation } from '../../forms/free-expectation.js';
import type { Rule } from '../../rule.js';

export const expressionIsTrue: Rule = {
  name: 'dbt_expectations.expression_is_true',
  arguments: [...FREE_ARGUMENTS, 'test_condition'],
  shape(args) {
    const condition = textOf(args, 'test_condition', '= true');
    const complaint = `does not satisfy (${textOf(args, 'expression').trim()}) ${condition}`;
    return freeExpectation(args, (value) => continued(value, condition), complaint);
  },
};
