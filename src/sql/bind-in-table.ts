import type { DataType } from '../data/data-type.js';
import { bind, bindCondition } from '../expression/bind.js';
import { INSTANT, TIMESTAMP } from '../expression/binding/types.js';
import type { Branch, Expr, Scope, Typed } from '../expression/tree.js';

export interface SqlTable {
  /** What follows FROM: its name, quoted and qualified. */
  readonly sql: string;
  readonly scope: Scope;
  /**
   * No catalog was read, as in `compile`, so an untyped column has some unknown type in the database and is not text.
   */
  readonly withoutCatalog?: boolean | undefined;
  /** `current_date` and the like ask the database. In a view or a script, the run's own time would go stale. */
  readonly liveClock?: boolean | undefined;
}

/** The name of a placeholder call that renders as the database's current instant. */
export const DATABASE_CLOCK = 'rowgate clock';

const CLOCK_TYPES: ReadonlyMap<string, DataType> = new Map([
  ['current_date', { kind: 'date' }],
  ['current_timestamp', INSTANT],
  ['now', INSTANT],
  ['localtimestamp', TIMESTAMP],
]);

export function bindInTable(expr: Expr, table: Pick<SqlTable, 'scope' | 'liveClock'>, binder = bind): Typed {
  // The original is bound first, so that no error message mentions the placeholder.
  const typed = binder(expr, table.scope);
  if (!table.liveClock) return typed;
  let readsClock = false;
  // The binder would fold the current time into a constant, so it is disguised as a column while binding.
  const withColumn = rewrite<Expr>(expr, (node) => {
    const to = node.kind === 'call' ? CLOCK_TYPES.get(node.name) : undefined;
    if (to) readsClock = true;
    return to && { kind: 'cast', arg: { kind: 'column', name: DATABASE_CLOCK }, to };
  });
  if (!readsClock) return typed;
  const columns = [...table.scope.columns, { name: DATABASE_CLOCK, type: INSTANT }];
  return rewrite<Typed>(binder(withColumn, { ...table.scope, columns }), (node) =>
    node.kind === 'column' && node.name === DATABASE_CLOCK ? { ...node, kind: 'call', args: [] } : undefined,
  );
}

export function bindConditionInTable(expr: Expr, table: Pick<SqlTable, 'scope' | 'liveClock'>): Typed {
  return bindInTable(expr, table, bindCondition);
}

function rewrite<Node extends Expr | Typed>(node: Node, replace: (node: Node) => Node | undefined): Node {
  const visit = (child: unknown): Node => rewrite(child as Node, replace);
  const replaced = replace(node);
  if (replaced) return replaced;
  if ('args' in node) return { ...node, args: node.args.map(visit) };
  if ('arg' in node) return { ...node, arg: node.arg && visit(node.arg) };
  if (!('branches' in node)) return node;
  const branches = node.branches.map(({ when, result }: Branch<unknown>) => ({
    when: visit(when),
    result: visit(result),
  }));
  return { ...node, branches, otherwise: visit(node.otherwise) };
}
