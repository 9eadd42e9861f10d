import type { Test } from '../../rules/suite.js';

/** Parents before their children, and otherwise as given. In a circle, one lookup is left to the end. */
export function readingOrder(tables: readonly string[], tests: readonly Test[]): string[] {
  const ordered: string[] = [];
  const met = new Set<string>();
  const visit = (name: string): void => {
    if (met.has(name) || !tables.includes(name)) return;
    met.add(name);
    for (const { table, shape } of tests) if (table === name && shape.kind === 'lookup') visit(shape.parent.table);
    ordered.push(name);
  };
  for (const name of tables) visit(name);
  return ordered;
}
