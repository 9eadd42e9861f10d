import type { DataType, NamedType } from '../data/data-type.js';
import { TestError } from '../data/errors.js';
import type { Value } from '../data/value.js';

export type AggregateName = 'count' | 'sum' | 'avg' | 'min' | 'max' | 'stddev_samp' | 'bool_and' | 'bool_or';

/** An expression as written. It is plain data, so it can cross threads and be stored. */
export type Expr = {
  /** On the root of what a user wrote: its text, for a database to take if rowgate can't. */
  readonly written?: Written | undefined;
} /** A `string` takes the type of what it is used with, as a quoted literal does in PostgreSQL. */ & (
  | {
      readonly kind: 'literal';
      readonly type: 'null' | 'boolean' | 'number' | 'string';
      readonly text: string;
      /** The literal's type in YAML, before dbt quoted it. It is used when the other operand is untyped. */
      readonly unquoted?: 'boolean' | 'number' | undefined;
    }
  | { readonly kind: 'column'; readonly name: string; readonly quoted?: boolean }
  /** A user's `column_name`: the column of that name if there is one, spaces and all, and otherwise an expression. */
  | { readonly kind: 'subject'; readonly text: string }
  | { readonly kind: 'call'; readonly name: string; readonly args: readonly Expr[] }
  | { readonly kind: 'case'; readonly branches: readonly Branch<Expr>[]; readonly otherwise: Expr }
  | { readonly kind: 'cast'; readonly arg: Expr; readonly to: DataType }
  | { readonly kind: 'aggregate'; readonly name: AggregateName; readonly arg: Expr | null; readonly distinct: boolean }
  /** SQL that does not parse here. */
  | { readonly kind: 'sql'; readonly reason: string }
);

export interface Written {
  readonly text: string;
  /** The operand that the text goes on from, where it is only the rest of a condition, such as `>= 1`. */
  readonly after?: Expr | undefined;
}

/** Syntax, a function or a type that rowgate does not know, though a database may. */
export class UnknownSql extends TestError {}

export interface Branch<Node> {
  readonly when: Node;
  readonly result: Node;
}

/**
 * An expression whose columns are resolved and whose types are checked.
 * Operators are calls: `and`, `or` (any number of arguments), `not`, `=`, `<>`, `<`, `<=`, `>`, `>=`, `is_null`,
 * `is_distinct`, `in` (the value, then the list), `+`, `-`, `*`, `/`, `%`, `negate`, `||`, `like` and `ilike` (value,
 * pattern, escape), `regexp_like` (value, pattern, flags). BETWEEN, IS TRUE and the negated forms are rewritten with
 * these. A function that takes a date part has it first, as a text constant.
 * Numbers of different kinds are combined without a cast, as are dates and timestamps. A string literal is already a
 * constant of the other operand's type. An untyped operand beside a typed one is wrapped in a cast, to `DECIMAL` for an
 * exact number. Only when both operands of an ordering or arithmetic call are untyped is each value's type inferred.
 */
export type Typed = { readonly type: DataType } & (
  | { readonly kind: 'constant'; readonly value: Value }
  | {
      readonly kind: 'column';
      readonly name: string;
      readonly fieldPath?: NamedType['fieldPath'];
      /** It is a path into an array, or a call such as `array_sum(items[].qty)`, which the engine gives as a column. */
      readonly readsElements?: boolean;
    }
  | { readonly kind: 'call'; readonly name: string; readonly args: readonly Typed[] }
  | { readonly kind: 'case'; readonly branches: readonly Branch<Typed>[]; readonly otherwise: Typed }
  /** `implicit` marks a cast that the binder added. */
  | { readonly kind: 'cast'; readonly arg: Typed; readonly implicit: boolean }
  | { readonly kind: 'aggregate'; readonly name: AggregateName; readonly arg: Typed | null; readonly distinct: boolean }
);

/** What the names in an expression can mean. */
export interface Scope {
  readonly table: string;
  readonly columns: readonly NamedType[];
  /** The declared paths into arrays, such as `items[].qty`. Undefined where no such path can be read. */
  readonly elements?: readonly NamedType[] | undefined;
  /** JSON and objects have no header, so any other name is an untyped field. */
  readonly open: boolean;
  /** Its names are not fields of JSON, so one that looks like SQL is SQL. */
  readonly inDatabase?: boolean | undefined;
  /** In a database, the name that one without quotes stands for. */
  readonly storedName?: ((name: string) => string) | undefined;
  readonly clock: Clock;
  /** The declared columns that a file's header lacks. */
  readonly lacking?: readonly string[];
}

export interface Clock {
  /** When the run started, in milliseconds since 1970. */
  readonly now: number;
  readonly timezone: string;
}

/** Gives the current row's value of a column. */
export interface RowReader {
  (column: string): Value;
  /** Whether the input held a number there, and not text. */
  isNumber?(column: string): boolean;
}

export type Evaluator = (read: RowReader) => Value;

/** Thrown when an expression can't be computed for one row. It is no `Error`: a stack trace per row is too slow. */
export class RowFault {
  /** @param reason A clause: "division by zero". */
  constructor(readonly reason: string) {}
}

type Parent<Node> =
  | { readonly kind: 'literal' | 'constant' | 'column' | 'subject' | 'sql' }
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

/** Rebuilds an `Expr` or a `Typed` with each of its operands changed. */
export function mapChildren<Node extends Expr | Typed>(node: Node, change: (child: Node) => Node): Node {
  const visit = (child: unknown): Node => change(child as Node);
  if ('args' in node) return { ...node, args: node.args.map(visit) };
  if ('arg' in node) return { ...node, arg: node.arg && visit(node.arg) };
  if (!('branches' in node)) return node;
  const branches = node.branches.map(({ when, result }: Branch<unknown>) => ({
    when: visit(when),
    result: visit(result),
  }));
  return { ...node, branches, otherwise: visit(node.otherwise) };
}

/** Rebuilds an expression with each of its columns and aggregates replaced. */
export function replaceLeaves(node: Typed, replace: (leaf: Typed & { kind: 'column' | 'aggregate' }) => Typed): Typed {
  if (node.kind === 'column' || node.kind === 'aggregate') return replace(node);
  return mapChildren<Typed>(node, (child) => replaceLeaves(child, replace));
}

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
