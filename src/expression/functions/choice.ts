import { compareValues } from '../../data/compare-values.js';
import type { DataType } from '../../data/data-type.js';
import type { Value } from '../../data/value.js';
import { unifyForOrdering, unifyTypes } from '../binding/coerce.js';
import type { Evaluator, Typed } from '../tree.js';
import { castValue } from '../values/cast.js';
import { compareInferred } from '../values/comparing.js';
import { decimalCommaConverter, type EvaluationContext, type FunctionDefinition, MANY } from './definition.js';

/** Compiles alternatives, such as the branches of CASE, so that each gives values of their common type. */
export function widening(type: DataType, context: EvaluationContext): (node: Typed) => Evaluator {
  return (node) => {
    const evaluate = context.compile(node);
    return node.type.kind === type.kind ? evaluate : (read) => castValue(evaluate(read), type, context.parseOptions);
  };
}

/** Skips NULLs, as PostgreSQL does. */
function extreme(direction: 1 | -1): FunctionDefinition {
  return {
    arity: [1, MANY],
    resolve: unifyForOrdering,
    compile(call, context) {
      const args = call.args.map(widening(call.type, context));
      const pick = (best: Value, value: Value): Value => {
        if (best === null || value === null) return best ?? value;
        const untyped = call.type.kind === 'untyped';
        const order = untyped
          ? compareInferred(value as string, best as string, context.parseOptions)
          : compareValues(value, best);
        return order * direction > 0 ? value : best;
      };
      const converters = call.args.map((arg) => decimalCommaConverter(arg, context.parseOptions));
      return (read) => {
        const values = args.map((arg) => arg(read));
        if (call.type.kind !== 'untyped') return values.reduce(pick);
        const compared = values.map((value, index) => converters[index]?.(value, read) ?? value);
        return values[compared.indexOf(compared.reduce(pick))]!;
      };
    },
  };
}

export const CHOICE = {
  coalesce: {
    arity: [1, MANY],
    resolve: unifyTypes,
    compile(call, context) {
      const args = call.args.map(widening(call.type, context));
      return (read) => {
        for (const arg of args) {
          const value = arg(read);
          if (value !== null) return value;
        }
        return null;
      };
    },
  },
  nullif: {
    arity: [2, 2],
    resolve(given, clock) {
      const { args } = unifyTypes(given, clock);
      return { args, type: args[0]!.type };
    },
    compile(call, context) {
      const [left, right] = call.args.map(context.compile) as [Evaluator, Evaluator];
      return (read) => {
        const [a, b] = [left(read), right(read)];
        return a !== null && b !== null && compareValues(a, b) === 0 ? null : a;
      };
    },
  },
  greatest: extreme(1),
  least: extreme(-1),
} satisfies Record<string, FunctionDefinition>;
