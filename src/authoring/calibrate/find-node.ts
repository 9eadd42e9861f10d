import { isMap, isSeq, type ParsedNode, parseDocument } from 'yaml';
import type { Route } from '../../config/setting.js';

export type NodeFinder = (text: string, route: Route) => ParsedNode | undefined;

/** Finds a setting's node, with the exact extent that an edit needs. Each text is parsed once. */
export function nodeFinder(): NodeFinder {
  const roots = new Map<string, ParsedNode | undefined>();
  return (text, route) => {
    if (!roots.has(text))
      roots.set(text, parseDocument(text, { schema: 'failsafe', uniqueKeys: false }).contents ?? undefined);
    return route.reduce(childOf, roots.get(text));
  };
}

function childOf(node: ParsedNode | undefined, index: number): ParsedNode | undefined {
  if (isMap(node)) return node.items[index]?.value ?? undefined;
  return isSeq(node) ? node.items[index] : undefined;
}
