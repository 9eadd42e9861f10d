import type { Expr } from '../tree.js';
import type { TokenCursor } from './tokens.js';

/** PostgreSQL's precedence, loosest first. */
export const LEVEL = {
  or: 1,
  and: 2,
  not: 3,
  is: 4,
  comparison: 5,
  membership: 6,
  other: 7,
  sum: 8,
  product: 9,
  power: 10,
  zone: 11,
  sign: 12,
  cast: 13,
} as const;

/** The parser, as the functions that parse operands, operators and calls see it. */
export interface Grammar {
  readonly cursor: TokenCursor;
  /** Reads a whole expression, one level of nesting down. */
  expression(): Expr;
  /** Reads an operator's right side: as far as the operators bind tighter than `above`. */
  tighterThan(above: number): Expr;
  /** The same, one level of nesting down. */
  nested(above: number): Expr;
  /** Reads expressions between commas. */
  list(): Expr[];
}
