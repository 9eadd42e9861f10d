import { childrenOf } from './children.js';
import type { Typed } from './tree.js';

/** The columns that an expression reads, in reading order, each once. */
export function columnsOf(typed: Typed): string[] {
  const names = new Set<string>();
  const visit = (node: Typed): void => {
    if (node.kind === 'column') names.add(node.name);
    for (const child of childrenOf<Typed>(node)) visit(child);
  };
  visit(typed);
  return [...names];
}
