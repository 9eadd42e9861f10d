import type { Shape } from './shape.js';

/** A key in `Arguments` that carries the limit on expression depth, if it is not the default. */
export const MAX_DEPTH = Symbol('maxDepth');

/** A test's arguments as YAML gave them, with `column_name` and with Jinja rendered. */
export type Arguments = Readonly<Record<string, Argument>> & { readonly [MAX_DEPTH]?: number };

export type Argument =
  null | boolean | string | NumberArgument | TableArgument | readonly Argument[] | { readonly [key: string]: Argument };

/** A number, kept as Python's text for it (`1.0`, `9007199254740993`) so that no digit is lost. */
export class NumberArgument {
  constructor(readonly text: string) {}
}

/** A `ref()` or `source()`. */
export class TableArgument {
  constructor(readonly table: string) {}
}

/** A generic test. */
export interface Rule {
  /** As written in dbt: `unique`, `dbt_utils.accepted_range`. */
  readonly name: string;
  /** Every argument that it takes, `column_name` included. Any other is a mistake. */
  readonly arguments: readonly string[];
  /** Throws a `TestError` when the arguments are wrong. */
  shape(args: Arguments, table: string): Shape;
}
