import { compareValues, valueKey } from '../../data/compare-values.js';
import { BOOLEAN } from '../../data/data-type.js';
import { unifyForOrdering, unifyTypes } from '../binding/coerce.js';
import { type Evaluator, RowFault, type Typed } from '../tree.js';
import { addValues } from '../values/arithmetic.js';
import {
  categoryOf,
  compareAcrossZones,
  compareInferred,
  inferForArithmetic,
  type NonNullValue,
} from '../values/comparing.js';
import { finite } from '../values/numbers.js';
import {
  type Call,
  compileToParse,
  type EvaluationContext,
  type FunctionDefinition,
  MANY,
  strict,
} from './definition.js';

const equalityRule: FunctionDefinition['resolve'] = (args, clock) => ({
  args: unifyTypes(args, clock).args,
  type: BOOLEAN,
});

function equality(holds: (order: number) => boolean): FunctionDefinition {
  return {
    arity: [2, 2],
    resolve: equalityRule,
    compile: withInferredFallback(
      holds,
      strict(([a, b]: [NonNullValue, NonNullValue]) => holds(compareValues(a, b))),
    ),
  };
}

function ordering(holds: (order: number) => boolean): FunctionDefinition {
  const compile = strict(
    ([a, b]: [NonNullValue, NonNullValue], { parseOptions }, { args }) => {
      if (args[0]!.type.kind === 'untyped') return holds(compareInferred(a as string, b as string, parseOptions));
      // NaN and infinity are faults, since false would pass under NOT. A constant bound may be infinite.
      if (typeof a === 'number' && args[0]!.kind !== 'constant') finite(a);
      if (typeof b === 'number' && args[1]!.kind !== 'constant') finite(b);
      return holds(compareValues(a, b));
    },
    { parses: true },
  );
  return {
    arity: [2, 2],
    resolve: (args, clock) => ({ args: unifyForOrdering(args, clock).args, type: BOOLEAN }),
    compile: withInferredFallback(holds, compile),
  };
}

function compileIn({ args: [tested, ...items] }: Call, context: EvaluationContext): Evaluator {
  const testedValue = context.compile(tested!);
  const constants = items.flatMap((item) => (item.kind === 'constant' ? [item.value] : []));
  // Comparing with a float rounds the other number, which a set of exact keys can't do.
  const keyed = tested!.type.kind === 'float' || items.every(({ type }) => type.kind !== 'float');
  const keys = new Set(keyed ? constants.flatMap((value) => (value === null ? [] : [valueKey(value)])) : []);
  const others = items.filter(({ kind }) => !keyed || kind !== 'constant').map(context.compile);
  const listsNull = constants.includes(null);
  return (read) => {
    const value = testedValue(read);
    if (value === null) return null;
    if (keys.has(valueKey(value))) return true;
    let unknown = listsNull;
    for (const other of others) {
      const item = other(read);
      if (item === null) unknown = true;
      else if (compareValues(value, item) === 0) return true;
    }
    return unknown ? null : false;
  };
}

export const COMPARISON = {
  '=': equality((order) => order === 0),
  '<>': equality((order) => order !== 0),
  '<': ordering((order) => order < 0),
  '<=': ordering((order) => order <= 0),
  '>': ordering((order) => order > 0),
  '>=': ordering((order) => order >= 0),
  in: { arity: [2, MANY], resolve: equalityRule, compile: compileIn },
  is_distinct: {
    arity: [2, 2],
    resolve: equalityRule,
    compile(call, context) {
      const [left, right] = call.args.map(context.compile) as [Evaluator, Evaluator];
      return (read) => {
        const [a, b] = [left(read), right(read)];
        return a === null || b === null ? a !== b : compareValues(a, b) !== 0;
      };
    },
  },
} satisfies Record<string, FunctionDefinition>;

/**
 * `ordered + 1 <= shipped` is bound as decimals when neither column has a type, since that is the common case. If that
 * faults on a row, the comparison is tried again with each value's type inferred, so that dates work too.
 */
function withInferredFallback(
  holds: (order: number) => boolean,
  compile: FunctionDefinition['compile'],
): FunctionDefinition['compile'] {
  return (call, context) => {
    const asBound = compile(call, context);
    if (!hasInferredFallback(call)) return asBound;
    const [left, right] = call.args.map((arg) => compileInferred(arg, context)) as [Evaluator, Evaluator];
    return (read) => {
      try {
        return asBound(read);
      } catch (fault) {
        if (!(fault instanceof RowFault)) throw fault;
        const [a, b] = [left(read), right(read)];
        if (a === null || b === null) return null;
        if (categoryOf(a) !== categoryOf(b) || categoryOf(a) === 'a number') throw fault;
        return holds(compareAcrossZones(a, b, context.clock.timezone));
      }
    };
  };
}

export function hasInferredFallback({ args }: Call): boolean {
  return args.some(isSum) && args.every(isPlain);
}

function isSum(node: Typed): node is Call {
  return node.kind === 'call' && (node.name === '+' || node.name === '-');
}

/**
 * Only sums of columns and constants get the fallback, so that nested expressions are not compiled twice at each level.
 */
function isPlain(node: Typed): boolean {
  if (isSum(node)) return node.args.every(isPlain);
  return node.kind === 'cast' ? node.arg.kind === 'column' : node.kind === 'column' || node.kind === 'constant';
}

function compileInferred(node: Typed, context: EvaluationContext): Evaluator {
  if (isSum(node)) {
    const [left, right] = node.args.map((arg) => compileInferred(arg, context)) as [Evaluator, Evaluator];
    return (read) => {
      const [a, b] = [left(read), right(read)];
      return a === null || b === null ? null : addValues(node.name as '+' | '-', a, b, context.clock.timezone);
    };
  }
  const source = node.kind === 'cast' && node.implicit ? node.arg : node;
  if (source.type.kind !== 'untyped') return context.compile(node);
  const text = compileToParse(source, context);
  return (read) => {
    const value = text(read);
    const inferred = value === null ? null : inferForArithmetic(value as string, context.parseOptions);
    // For plain text, the original evaluator gives the better error message.
    return typeof inferred === 'string' ? context.compile(node)(read) : inferred;
  };
}
