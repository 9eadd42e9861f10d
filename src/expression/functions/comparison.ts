import { compareValues, valueKey } from '../../data/compare-values.js';
import { BOOLEAN } from '../../data/data-type.js';
import { meet, meetInOrder } from '../binding/coerce.js';
import type { Evaluator } from '../tree.js';
import { compareSpelled, type Present } from '../values/comparing.js';
import { finite } from '../values/numbers.js';
import { type Call, type Context, type Definition, MANY, strict } from './definition.js';
import { orAsSpelled } from './spelled-arithmetic.js';

const equalityRule: Definition['resolve'] = (args, clock) => ({ args: meet(args, clock).args, type: BOOLEAN });

function equality(holds: (order: number) => boolean): Definition {
  return {
    arity: [2, 2],
    resolve: equalityRule,
    compile: orAsSpelled(
      holds,
      strict(([a, b]: [Present, Present]) => holds(compareValues(a, b))),
    ),
  };
}

function ordering(holds: (order: number) => boolean): Definition {
  const compile = strict(
    ([a, b]: [Present, Present], { spelling }, { args }) => {
      if (args[0]!.type.kind === 'untyped') return holds(compareSpelled(a as string, b as string, spelling));
      // A fault, unlike false, still fails under NOT. A constant bound may be infinite.
      if (typeof a === 'number' && args[0]!.kind !== 'constant') finite(a);
      if (typeof b === 'number' && args[1]!.kind !== 'constant') finite(b);
      return holds(compareValues(a, b));
    },
    { parses: true },
  );
  return {
    arity: [2, 2],
    resolve: (args, clock) => ({ args: meetInOrder(args, clock).args, type: BOOLEAN }),
    compile: orAsSpelled(holds, compile),
  };
}

function compileIn({ args: [tested, ...items] }: Call, context: Context): Evaluator {
  const testedValue = context.compile(tested!);
  const constants = items.flatMap((item) => (item.kind === 'constant' ? [item.value] : []));
  // Floats meet other numbers by rounding them, which a key can't do.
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
} satisfies Record<string, Definition>;
