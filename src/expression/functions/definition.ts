import type { DataType } from '../../data/data-type.js';
import { decimalMark } from '../../data/parse/numeral.js';
import type { ParseOptions, Value } from '../../data/value.js';
import { argument } from '../binding/coerce.js';
import { type Clock, columnsOf, type Evaluator, type RowReader, type Typed } from '../tree.js';

export type Call = Typed & { readonly kind: 'call' };

export interface EvaluationContext {
  readonly clock: Clock;
  readonly parseOptions: ParseOptions;
  compile(node: Typed): Evaluator;
}

export interface Resolution {
  readonly args: readonly Typed[];
  readonly type: DataType;
}

/** An operator or function: how it is type-checked, and how it is evaluated. */
export interface FunctionDefinition {
  /** The least and the most arguments. */
  readonly arity: readonly [number, number];
  /** Converts the arguments and gives the result's type, or throws a `TestError`. */
  resolve(args: readonly Typed[], clock: Clock, name: string): Resolution;
  compile(call: Call, context: EvaluationContext): Evaluator;
}

export const MANY = Number.POSITIVE_INFINITY;

/** Compiles an operand whose untyped value will be parsed next. See `decimalCommaConverter`. */
export function compileToParse(node: Typed, context: EvaluationContext): Evaluator {
  const evaluate = context.compile(node);
  const convert = decimalCommaConverter(node, context.parseOptions);
  return convert ? (read) => convert(evaluate(read), read) : evaluate;
}

/**
 * Compiles a function that returns NULL if any argument is NULL. `resolve` has already checked the arguments' types.
 */
export function strict<Args extends unknown[]>(
  compute: (args: Args, context: EvaluationContext, call: Call) => Value,
  { parses = false } = {},
): FunctionDefinition['compile'] {
  return (call, context) => {
    const args = call.args.map((arg) => (parses ? compileToParse(arg, context) : context.compile(arg)));
    return (read) => {
      const values = args.map((arg) => arg(read));
      return values.includes(null) ? null : compute(values as Args, context, call);
    };
  };
}

/** Type-checks a function with one signature, whose last `optional` parameters may be left out. */
export function signature(
  parameters: readonly DataType[],
  type: DataType,
  optional = 0,
): Omit<FunctionDefinition, 'compile'> {
  return {
    arity: [parameters.length - optional, parameters.length],
    resolve: (args, clock, name) => ({
      args: args.map((arg, index) => argument(arg, parameters[index]!, `${name}()`, clock)),
      type,
    }),
  };
}

/**
 * Untyped values are text. In a table with a decimal comma, the JSON number 1.125 would be parsed as 1125, so this
 * returns a function that rewrites it as `1,125`. Undefined if no value of `node` can need that.
 */
export function decimalCommaConverter(
  node: Typed,
  parseOptions: ParseOptions,
): ((value: Value, read: RowReader) => Value) | undefined {
  if (node.type.kind !== 'untyped' || decimalMark(parseOptions) !== ',') return undefined;
  const columns = columnsOf(node);
  return (value, read) => {
    const isNumber = typeof value === 'string' && columns.some((name) => read(name) === value && read.isNumber?.(name));
    return isNumber ? value.replace('.', ',') : value;
  };
}
