import { RowgateError } from '../../data/errors.js';
import type { Expr } from '../tree.js';
import { childrenOf } from '../tree.js';

/** Like every limit, `--max-expression-depth` stops the whole run. */
export class ExpressionTooDeep extends RowgateError {
  constructor(sql: string, problem: string) {
    super(`The expression \`${sql.slice(0, 40)}…\` ${problem}. Simplify it, or raise --max-expression-depth.`, {
      code: 'RULES_INVALID',
    });
  }
}

/** `a + b + c` is a nested tree too, though it does not look it. Such chains may be this many times the depth limit. */
const CHAIN_ALLOWANCE = 5;
/** BETWEEN and a simple CASE repeat their operand, so nesting them could double the tree at each level. */
const REPEATED_NODE_ALLOWANCE = 200_000;

/** Refuses a tree that would overflow the stack of, or take for ever in, the code that walks it. */
export function checkExtent(root: Expr, sql: string, maxDepth: number): void {
  const maxHeight = maxDepth * CHAIN_ALLOWANCE;
  let nodesLeft = REPEATED_NODE_ALLOWANCE + 4 * sql.length;
  let level: Expr[] = [root];
  for (let height = 0; level.length > 0; height++) {
    if (height > maxHeight) throw new ExpressionTooDeep(sql, `chains more than ${maxHeight} operators`);
    level = level.flatMap((node) => {
      const children = childrenOf<Expr>(node);
      nodesLeft -= children.length;
      if (nodesLeft < 0)
        throw new ExpressionTooDeep(
          sql,
          'repeats its operands too often through nested BETWEEN or CASE, or date functions',
        );
      return children;
    });
  }
}
