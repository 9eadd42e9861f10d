import type { DataType } from '../data/data-type.js';
import { bind, bindCondition } from '../expression/bind.js';
import { INSTANT, TIMESTAMP } from '../expression/binding/types.js';
import { type Expr, mapChildren, type Scope, type Typed } from '../expression/tree.js';
import { bindAsWritten, type Recipient } from './as-written.js';
import { DATABASE_CLOCK } from './operand.js';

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
  /** What follows FROM, with an alias if it needs one, to give every column of `scope`. */
  readonly records?: string | undefined;
  /** What a query must define with WITH before it can use `sql`: each name and its query, in order. */
  readonly commonTables?: ReadonlyMap<string, string> | undefined;
  /** Takes the SQL that rowgate can't translate. Without one, that is an error. */
  readonly recipient?: Recipient | undefined;
}

type BindingTable = Pick<SqlTable, 'scope' | 'liveClock' | 'records' | 'recipient'>;

const CLOCK_TYPES: ReadonlyMap<string, DataType> = new Map([
  ['current_date', { kind: 'date' }],
  ['current_timestamp', INSTANT],
  ['now', INSTANT],
  ['localtimestamp', TIMESTAMP],
]);

/** What the database computes by itself is disguised as a column while binding, so that it is not folded or checked. */
export function bindInTable(expr: Expr, { scope, liveClock, records, recipient }: BindingTable, binder = bind): Typed {
  const disguised = new Map<string, Typed>();
  const disguise = (name: string, typed: Typed): Expr => {
    disguised.set(name, typed);
    return { kind: 'column', name };
  };
  const bindDisguised = (node: Expr): Typed => {
    if (disguised.size === 0) return binder(node, scope);
    const columns = [...scope.columns, ...[...disguised].map(([name, { type }]) => ({ name, type }))];
    return rewrite<Typed>(binder(node, { ...scope, columns }), (each) =>
      each.kind === 'column' ? disguised.get(each.name) : undefined,
    );
  };
  const passedOn = rewrite<Expr>(expr, (node) => {
    const typed = recipient && bindAsWritten(node, scope, records ?? '', recipient);
    return typed && disguise(`the SQL's value ${disguised.size + 1}`, typed);
  });
  // It is first bound with the run's own time, so that no error message mentions the clock's disguise.
  const typed = bindDisguised(passedOn);
  if (!liveClock) return typed;
  const withClock = rewrite<Expr>(passedOn, (node) => {
    const to = node.kind === 'call' ? CLOCK_TYPES.get(node.name) : undefined;
    const now: Typed = { kind: 'call', name: DATABASE_CLOCK, args: [], type: INSTANT };
    return to && { kind: 'cast', arg: disguise(DATABASE_CLOCK, now), to };
  });
  return disguised.has(DATABASE_CLOCK) ? bindDisguised(withClock) : typed;
}

export function bindConditionInTable(expr: Expr, table: BindingTable): Typed {
  return bindInTable(expr, table, bindCondition);
}

function rewrite<Node extends Expr | Typed>(node: Node, replace: (node: Node) => Node | undefined): Node {
  return replace(node) ?? mapChildren(node, (child) => rewrite(child, replace));
}
