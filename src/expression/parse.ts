import { TestError } from '../data/errors.js';
import { DEFAULT_LIMITS } from '../data/reading-options.js';
import { checkExtent, ExpressionTooDeep } from './syntax/limits.js';
import { Parser } from './syntax/parser.js';
import { tokenize } from './syntax/tokens.js';
import type { Expr } from './tree.js';

/** Throws a `TestError` that quotes the place; past the depth limit, a `RowgateError`. */
export function parseExpression(sql: string, maxDepth = DEFAULT_LIMITS.expressionDepth): Expr {
  try {
    const expr = new Parser(sql, tokenize(sql), maxDepth).whole();
    checkExtent(expr, sql, maxDepth);
    return expr;
  } catch (error) {
    // The limit can be raised past what the stack holds.
    throw error instanceof RangeError ? new ExpressionTooDeep(sql, 'is nested too deep for the stack') : error;
  }
}

/** Applies the depth limit to SQL that is parsed again when its test runs. Other errors are left until then. */
export function refuseTooDeep(sql: string, maxDepth?: number): void {
  try {
    if (!/^\w*$/.test(sql)) parseExpression(sql, maxDepth);
  } catch (error) {
    if (!(error instanceof TestError)) throw error;
  }
}

/** Parses SQL that `refuseTooDeep` already checked when the rules were loaded. */
export function parseWithoutLimit(sql: string): Expr {
  return parseExpression(sql, Number.POSITIVE_INFINITY);
}
