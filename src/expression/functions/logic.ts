import { BOOLEAN } from '../../data/data-type.js';
import { argument } from '../binding/coerce.js';
import { type FunctionDefinition, MANY, strict } from './definition.js';

const overBooleans: FunctionDefinition['resolve'] = (args, clock, name) => ({
  args: args.map((arg) => argument(arg, BOOLEAN, name.toUpperCase(), clock)),
  type: BOOLEAN,
});

/** Goes from left to right and stops at the decisive value, so an earlier operand can guard a later one. */
function connective(decisive: boolean): FunctionDefinition {
  return {
    arity: [1, MANY],
    resolve: overBooleans,
    compile(call, context) {
      const args = call.args.map(context.compile);
      return (read) => {
        let result: boolean | null = !decisive;
        for (const arg of args) {
          const value = arg(read);
          if (value === decisive) return decisive;
          if (value === null) result = null;
        }
        return result;
      };
    },
  };
}

export const LOGIC = {
  and: connective(false),
  or: connective(true),
  not: { arity: [1, 1], resolve: overBooleans, compile: strict(([value]: [boolean]) => !value) },
  is_null: {
    arity: [1, 1],
    resolve: (args) => ({ args, type: BOOLEAN }),
    compile(call, context) {
      const arg = context.compile(call.args[0]!);
      return (read) => arg(read) === null;
    },
  },
} satisfies Record<string, FunctionDefinition>;
