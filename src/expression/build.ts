import { call } from './syntax/nodes.js';
import type { Expr } from './tree.js';

export { column, numberLiteral, stringLiteral } from './syntax/nodes.js';
export { expr } from './syntax/template.js';

export function subject(text: string): Expr {
  return { kind: 'subject', text };
}

/** Joins the conditions that are given. */
export function and(...conditions: (Expr | undefined)[]): Expr | undefined {
  const given = conditions.filter((condition) => condition !== undefined);
  return given.length > 1 ? call('and', given) : given[0];
}
