import type { Arguments } from './argument.js';
import type { Shape } from './shape.js';

export { type Argument, type Arguments, MAX_DEPTH, NumberArgument, TableArgument, TIME_ZONE } from './argument.js';

/** A generic test. */
export interface Rule {
  /** As written in dbt: `unique`, `dbt_utils.accepted_range`. */
  readonly name: string;
  /** Every argument that it takes, `column_name` included. Any other is a mistake. */
  readonly arguments: readonly string[];
  /** It takes `TIME_ZONE`. */
  readonly readsClock?: boolean;
  /** Throws a `TestError` when the arguments are wrong. */
  shape(args: Arguments, table: string): Shape;
}
