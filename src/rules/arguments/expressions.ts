import { TestError } from '../../data/errors.js';
import { and, expr } from '../../expression/build.js';
import { parseExpression } from '../../expression/parse.js';
import type { Expr } from '../../expression/tree.js';
import { type Arguments, MAX_DEPTH } from '../rule.js';
import { textOf } from './plain.js';

/** A value that dbt pastes without quotes, so that it is SQL: `5`, `ceiling`, `'2024-02-25'`. */
export function parseArgument(text: string, name: string, args: Arguments = {}): Expr {
  if (/^\d{4}-\d\d-\d\d([ T][\d:.]+)?$/.test(text)) {
    throw new TestError(`${name} is SQL, where ${text} is no date: quote it twice, as "'${text}'"`);
  }
  try {
    return parseExpression(text, args[MAX_DEPTH]);
  } catch (error) {
    throw error instanceof TestError ? new TestError(`${name}: ${error.message}`) : error;
  }
}

export function expressionOf(args: Arguments, name: string, fallback?: string): Expr {
  return parseArgument(textOf(args, name, fallback), name, args);
}

export function conditionOf(args: Arguments, name = 'row_condition'): Expr | undefined {
  return textOf(args, name, '') === '' ? undefined : expressionOf(args, name);
}

/** A condition of which the user wrote only the rest: `>= 1`. */
export function continued(value: Expr, rest: string): Expr {
  const strings = ['', ` ${rest}`];
  return expr(Object.assign(strings, { raw: strings }), value);
}

export function call(name: string, ...args: Expr[]): Expr {
  return { kind: 'call', name, args };
}

export function allOf(conditions: readonly Expr[]): Expr {
  return and(...conditions) ?? expr`true`;
}

export function anyOf(conditions: readonly Expr[]): Expr {
  return conditions.length === 1 ? conditions[0]! : { kind: 'call', name: 'or', args: conditions };
}
