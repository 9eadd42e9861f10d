import type { Expr } from '../tree.js';
import { type Grammar, LEVEL } from './grammar.js';
import { ExpressionTooDeep } from './limits.js';
import { call, not } from './nodes.js';
import { parseOperand } from './operands.js';
import { levelAhead, parseOperator } from './operators.js';
import type { Token } from './tokens.js';
import { TokenCursor } from './tokens.js';

/** Parses an expression by precedence climbing. */
export class Parser implements Grammar {
  readonly cursor: TokenCursor;
  private depth = 0;

  constructor(
    private readonly sql: string,
    tokens: readonly Token[],
    private readonly maxDepth: number,
  ) {
    this.cursor = new TokenCursor(sql, tokens);
  }

  whole(): Expr {
    const expr = this.expression();
    if (this.cursor.peek().kind !== 'end') this.cursor.expected('an operator or the end');
    return expr;
  }

  expression(): Expr {
    return this.nested(0);
  }

  nested(above: number): Expr {
    if (this.depth++ > this.maxDepth)
      throw new ExpressionTooDeep(this.sql, `is nested more than ${this.maxDepth} deep`);
    const expr = this.tighterThan(above);
    this.depth--;
    return expr;
  }

  tighterThan(above: number): Expr {
    let left = this.prefixed();
    while (levelAhead(this.cursor) > above) left = parseOperator(this, left);
    return left;
  }

  list(): Expr[] {
    const items: Expr[] = [];
    do {
      const { filling } = this.cursor.peek();
      if (filling !== undefined && filling.length !== 1) {
        this.cursor.take();
        for (const item of filling) items.push(item);
      } else items.push(this.expression());
    } while (this.cursor.accept(','));
    return items;
  }

  private prefixed(): Expr {
    if (this.cursor.accept('not')) return not(this.nested(LEVEL.not));
    if (this.cursor.accept('-')) return call('negate', [this.nested(LEVEL.sign)]);
    if (this.cursor.accept('+')) return this.nested(LEVEL.sign);
    return parseOperand(this);
  }
}
