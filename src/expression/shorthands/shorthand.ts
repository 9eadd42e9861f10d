import { stringLiteral } from '../syntax/nodes.js';
import { expr } from '../syntax/template.js';
import type { Expr } from '../tree.js';

/** Rewrites a call, given its arguments. Undefined if they are in no form that it knows. */
export type Shorthand = (args: readonly Expr[]) => Expr | undefined;

export function quotedText(node: Expr | undefined): string | undefined {
  return node?.kind === 'literal' && node.type === 'string' ? node.text : undefined;
}

/** What the wall clock reads, for a date, a timestamp or an instant. */
export function asTimestamp(moment: Expr): Expr {
  return expr`cast(${moment} as timestamp)`;
}

export function fieldOf(part: string, moment: Expr): Expr {
  return expr`extract(${stringLiteral(part)} from ${moment})`;
}
