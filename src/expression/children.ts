import type { Branch } from './tree.js';

type Parent<Node> =
  | { readonly kind: 'literal' | 'constant' | 'column' | 'subject' }
  | { readonly kind: 'call'; readonly args: readonly Node[] }
  | { readonly kind: 'case'; readonly branches: readonly Branch<Node>[]; readonly otherwise: Node }
  | { readonly kind: 'cast' | 'aggregate'; readonly arg: Node | null };

/** The operands of an `Expr` or a `Typed`, in reading order. */
export function childrenOf<Node>(node: Parent<Node>): readonly Node[] {
  switch (node.kind) {
    case 'call':
      return node.args;
    case 'case':
      return [...node.branches.flatMap(({ when, result }) => [when, result]), node.otherwise];
    case 'cast':
    case 'aggregate':
      return node.arg === null ? [] : [node.arg];
    default:
      return [];
  }
}
