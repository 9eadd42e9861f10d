import type { DataType } from '../../data/data-type.js';
import type { Spelling, Value } from '../../data/value.js';
import { argument } from '../binding/coerce.js';
import { respeller } from '../respell.js';
import type { Clock, Evaluator, Typed } from '../tree.js';

export type Call = Typed & { readonly kind: 'call' };

export interface Context {
  readonly clock: Clock;
  readonly spelling: Spelling;
  compile(node: Typed): Evaluator;
}

export interface Resolution {
  readonly args: readonly Typed[];
  readonly type: DataType;
}

/** An operator or function: its type rule and its meaning. */
export interface Definition {
  /** The least and the most arguments. */
  readonly arity: readonly [number, number];
  /** Converts the arguments and gives the result's type, or throws a `TestError`. */
  resolve(args: readonly Typed[], clock: Clock, name: string): Resolution;
  compile(call: Call, context: Context): Evaluator;
}

export const MANY = Number.POSITIVE_INFINITY;

/** For an operand that, if untyped, is about to be read with the context's spelling. */
export function compileToParse(node: Typed, context: Context): Evaluator {
  const evaluate = context.compile(node);
  const respell = respeller(node, context.spelling);
  return respell ? (read) => respell(evaluate(read), read) : evaluate;
}

/** The usual way with NULL: any NULL argument makes the result NULL. `resolve` vouches for the arguments' types. */
export function strict<Args extends unknown[]>(
  compute: (args: Args, context: Context, call: Call) => Value,
  { parses = false } = {},
): Definition['compile'] {
  return (call, context) => {
    const args = call.args.map((arg) => (parses ? compileToParse(arg, context) : context.compile(arg)));
    return (read) => {
      const values = args.map((arg) => arg(read));
      return values.includes(null) ? null : compute(values as Args, context, call);
    };
  };
}

/** The type rule of a function with one signature, whose last `optional` parameters may be left out. */
export function signature(parameters: readonly DataType[], type: DataType, optional = 0): Omit<Definition, 'compile'> {
  return {
    arity: [parameters.length - optional, parameters.length],
    resolve: (args, clock, name) => ({
      args: args.map((arg, index) => argument(arg, parameters[index]!, `${name}()`, clock)),
      type,
    }),
  };
}
