import { DEFAULT_LIMITS } from '../../data/reading-options.js';
import type { Expr } from '../tree.js';
import { Parser } from './parser.js';
import { type Token, tokenize } from './tokens.js';

/**
 * A template tag that parses our own SQL. The interpolated values are trees, so a user's text is never pasted in. An
 * array fills a list: expr`${value} in (${values})`.
 */
export function expr(pieces: readonly string[], ...holes: readonly (Expr | readonly Expr[])[]): Expr {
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
