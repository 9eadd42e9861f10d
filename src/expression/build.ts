import { DEFAULT_LIMITS } from '../data/reading-options.js';
import { call } from './syntax/nodes.js';
import { Parser } from './syntax/parser.js';
import { type Token, tokenize } from './syntax/tokens.js';
import type { Expr } from './tree.js';

export { column, numberLiteral, stringLiteral } from './syntax/nodes.js';

/**
 * A template tag that parses our own SQL. The interpolated values are trees, so a user's text is never pasted in. An
 * array fills a list: expr`${value} in (${values})`.
 */
export function expr(pieces: TemplateStringsArray, ...holes: readonly (Expr | readonly Expr[])[]): Expr {
  const tokens: Token[] = [];
  let offset = 0;
  pieces.forEach((piece, index) => {
    for (const token of tokenize(piece)) tokens.push({ ...token, start: offset + token.start });
    offset += piece.length;
    const hole = holes[index];
    if (hole) tokens.push({ kind: 'hole', text: '?', start: offset++, filling: 'kind' in hole ? [hole] : hole });
  });
  return new Parser(pieces.join('?'), tokens, DEFAULT_LIMITS.expressionDepth).whole();
}

export function subject(text: string): Expr {
  return { kind: 'subject', text };
}

/** Joins the conditions that are given. */
export function and(...conditions: (Expr | undefined)[]): Expr | undefined {
  const given = conditions.filter((condition) => condition !== undefined);
  return given.length > 1 ? call('and', given) : given[0];
}
