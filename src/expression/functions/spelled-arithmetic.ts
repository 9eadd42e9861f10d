import { type Evaluator, RowFault, type Typed } from '../tree.js';
import { addValues } from '../values/adding.js';
import { compareAcrossZones, familyOf, spelledValue } from '../values/comparing.js';
import { type Call, type Context, compileToParse, type Definition } from './definition.js';

/**
 * `ordered + 1 <= shipped` is bound as decimals when neither column is declared, since that is the common case.
 * A row on which that reading breaks down gets a second one, with each value as what it spells.
 */
export function orAsSpelled(holds: (order: number) => boolean, compile: Definition['compile']): Definition['compile'] {
  return (call, context) => {
    const asBound = compile(call, context);
    if (!call.args.some(isSum) || !call.args.every(isPlain)) return asBound;
    const [left, right] = call.args.map((arg) => compileSpelled(arg, context)) as [Evaluator, Evaluator];
    return (read) => {
      try {
        return asBound(read);
      } catch (fault) {
        if (!(fault instanceof RowFault)) throw fault;
        const [a, b] = [left(read), right(read)];
        if (a === null || b === null) return null;
        if (familyOf(a) !== familyOf(b) || familyOf(a) === 'a number') throw fault;
        return holds(compareAcrossZones(a, b, context.clock.timezone));
      }
    };
  };
}

function isSum(node: Typed): node is Call {
  return node.kind === 'call' && (node.name === '+' || node.name === '-');
}

/** Only sums of columns and constants get the second reading, so nothing nested is compiled twice over. */
function isPlain(node: Typed): boolean {
  if (isSum(node)) return node.args.every(isPlain);
  return node.kind === 'cast' ? node.arg.kind === 'column' : node.kind === 'column' || node.kind === 'constant';
}

function compileSpelled(node: Typed, context: Context): Evaluator {
  if (isSum(node)) {
    const [left, right] = node.args.map((arg) => compileSpelled(arg, context)) as [Evaluator, Evaluator];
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
    const spelled = value === null ? null : spelledValue(value as string, context.spelling);
    // Text spells nothing, and the bound reading says best what was expected of it.
    return typeof spelled === 'string' ? context.compile(node)(read) : spelled;
  };
}
