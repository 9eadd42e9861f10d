import { columnOf } from '../arguments/columns.js';
import { continued, expressionOf } from '../arguments/expressions.js';
import { isGiven, textOf } from '../arguments/plain.js';
import type { Rule } from '../rule.js';

export const expressionIsTrue: Rule = {
  name: 'dbt_utils.expression_is_true',
  arguments: ['expression', 'column_name'],
  shape(args) {
    const text = textOf(args, 'expression');
    const complaint = `does not satisfy ${text.trim().replaceAll(/\s*\n\s*/g, ' ')}`;
    if (!isGiven(args, 'column_name')) return { kind: 'row', check: expressionOf(args, 'expression'), complaint };
    const value = columnOf(args);
    return { kind: 'row', subject: value, check: continued(value, text), complaint };
  },
};
