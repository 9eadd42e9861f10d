import { BOOLEAN, type DataType, DECIMAL, FLOAT, INTEGER } from '../../data/data-type.js';
import { TestError } from '../../data/errors.js';
import type { AggregateName, Clock, Typed } from '../tree.js';
import { childrenOf } from '../tree.js';
import { argument, numberArgument } from './coerce.js';

export function bindAggregate(name: AggregateName, given: Typed | null, distinct: boolean, clock: Clock): Typed {
  const node = (arg: Typed | null, type: DataType): Typed => ({ kind: 'aggregate', name, arg, distinct, type });
  if (given !== null && hasAggregate(given)) throw new TestError(`${name}() can't hold another aggregate.`);
  if (given === null || name === 'count') return node(given, INTEGER);
  if (name === 'min' || name === 'max') return node(given, given.type);
  if (name === 'bool_and' || name === 'bool_or') return node(argument(given, BOOLEAN, `${name}()`, clock), BOOLEAN);
  const arg = numberArgument(given, `${name}()`, clock);
  if (arg.type.kind === 'float') return node(arg, FLOAT);
  // As in PostgreSQL, the sum of bigints is a numeric, so dividing it keeps the fraction.
  return node(arg, name === 'sum' && arg.type.kind === 'integer' && arg.type.bits !== 64 ? INTEGER : DECIMAL);
}

export function hasAggregate(node: Typed): boolean {
  return node.kind === 'aggregate' || childrenOf<Typed>(node).some(hasAggregate);
}
