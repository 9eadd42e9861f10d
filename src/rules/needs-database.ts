import { findFunction } from '../expression/functions/registry.js';
import { childrenOf, type Expr, UnknownSql } from '../expression/tree.js';
import type { Test } from './suite.js';

/** Every object in a shape or an expression, each once. */
export function partsOf(...roots: (object | undefined)[]): Set<object> {
  const parts = new Set(roots.filter((root) => root !== undefined));
  for (const part of parts) {
    // A template holds the whole project.
    if ('template' in part) continue;
    for (const child of Object.values(part)) if (typeof child === 'object' && child !== null) parts.add(child);
  }
  return parts;
}

/**
 * Why only a database can run the test: its `where` or an argument has SQL that rowgate does not know. A `column_name`
 * is left out, since only the table can tell whether it is SQL.
 */
export function whyNeedsDatabase({ shape, where }: Pick<Test, 'shape' | 'where'>): string | undefined {
  if (shape.kind === 'json-schema') return undefined;
  try {
    for (const part of partsOf(shape, where)) if ('written' in part) refuseUnknown(part as Expr);
    return undefined;
  } catch (error) {
    if (error instanceof UnknownSql) return error.message;
    throw error;
  }
}

/** The same, but only for SQL that could not be parsed. An unknown function is reported when its test is bound. */
export function whyUnparsed(test: Pick<Test, 'shape' | 'where'>): string | undefined {
  const reason = whyNeedsDatabase(test);
  return reason && [...partsOf(test.shape, test.where)].some((part) => (part as Expr).kind === 'sql')
    ? reason
    : undefined;
}

function refuseUnknown(node: Expr): void {
  if (node.kind === 'sql') throw new UnknownSql(node.reason);
  if (node.kind === 'call') findFunction(node.name, node.args.length);
  for (const child of childrenOf<Expr>(node)) refuseUnknown(child);
}
