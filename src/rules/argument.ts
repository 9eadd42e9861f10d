/** A key in `Arguments` that carries the limit on expression depth, if it is not the default. */
export const MAX_DEPTH = Symbol('maxDepth');

/** A key in `Arguments` that carries the variable `dbt_date:time_zone`, if it is set. */
export const TIME_ZONE = Symbol('timeZone');

/** A test's arguments as YAML gave them, with `column_name` and with Jinja rendered. */
export type Arguments = Readonly<Record<string, Argument>> & {
  readonly [MAX_DEPTH]?: number;
  readonly [TIME_ZONE]?: string | undefined;
};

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
