import { TestError } from '../data/errors.js';
import { DEFAULT_LIMITS } from '../data/reading-options.js';
import { unknownFunctionIn } from './functions/registry.js';
import { expandShorthands } from './shorthands/expand.js';
import { checkExtent, ExpressionTooDeep } from './syntax/limits.js';
import { Parser } from './syntax/parser.js';
import { type Token, tokenize } from './syntax/tokens.js';
import { type Expr, UnknownSql, type Written } from './tree.js';

/**
 * Throws a `TestError` that quotes the place; past the depth limit, a `RowgateError`.
 * @param after The operand that the SQL goes on from.
 */
export function parseExpression(sql: string, maxDepth = DEFAULT_LIMITS.expressionDepth, after?: Expr): Expr {
  try {
    const first: Token[] = after ? [{ kind: 'hole', text: '?', start: 0, filling: [after] }] : [];
    const parsed = new Parser(sql, [...first, ...tokenize(sql)], maxDepth).whole();
    checkExtent(parsed, sql, maxDepth);
    const expanded = expandShorthands(parsed);
    if (expanded !== parsed) checkExtent(expanded, sql, Math.max(maxDepth, DEFAULT_LIMITS.expressionDepth));
    return expanded;
  } catch (error) {
    // The limit can be raised past what the stack holds.
    if (error instanceof RangeError) throw new ExpressionTooDeep(sql, 'is nested too deep for the stack');
    // A function that is not known may have a syntax of its own, so it is the likelier cause.
    const cause = error instanceof UnknownSql && unknownFunctionIn(sql);
    throw cause ? new UnknownSql(`${(error as Error).message} ${cause}`) : error;
  }
}

/**
 * Parses a user's SQL, and keeps its text. What only a database may understand is refused when it is bound.
 * @param lead Starts the reason for that.
 */
export function parseWritten(written: Written, maxDepth?: number, lead = ''): Expr {
  try {
    const parsed = parseExpression(written.text, maxDepth, written.after);
    return parsed.kind === 'literal' ? parsed : { ...parsed, written };
  } catch (error) {
    if (error instanceof UnknownSql) return { kind: 'sql', reason: lead + error.message, written };
    throw error instanceof TestError ? new TestError(lead + error.message) : error;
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
