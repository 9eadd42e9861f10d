import { call, stringLiteral } from '../syntax/nodes.js';
import { expr } from '../syntax/template.js';
import { childrenOf, type Expr, mapChildren } from '../tree.js';
import { DATE_SHORTHANDS, fieldOfAge } from './dates.js';
import type { Shorthand } from './shorthand.js';
import { toChar } from './to-char.js';

const choose: Shorthand = (args) =>
  args.length === 3 ? expr`case when ${args[0]!} then ${args[1]!} else ${args[2]!} end` : undefined;

/** Functions that are rewritten with others, and so share their kernels and their SQL. */
const SHORTHANDS = new Map<string, Shorthand>(
  Object.entries<Shorthand>({
    ...DATE_SHORTHANDS,
    if: choose,
    iff: choose,
    regexp_contains: (args) => (args.length === 2 ? call('regexp_like', [...args, stringLiteral('')]) : undefined),
    to_char: toChar,
  }),
);

export const SHORTHAND_NAMES: readonly string[] = [...SHORTHANDS.keys()];

/** A call in a form that is not known stays as it is, for the binder to refuse. */
export function expandShorthands(node: Expr): Expr {
  if (!hasShorthand(node)) return node;
  const expand = (each: Expr): Expr => {
    const field = each.kind === 'call' && fieldOfAge(each, expand);
    if (field) return field;
    const inner = mapChildren(each, expand);
    return (inner.kind === 'call' && SHORTHANDS.get(inner.name)?.(inner.args)) || inner;
  };
  return expand(node);
}

function hasShorthand(node: Expr): boolean {
  return (node.kind === 'call' && SHORTHANDS.has(node.name)) || childrenOf<Expr>(node).some(hasShorthand);
}
