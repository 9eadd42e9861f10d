import { valueKey } from '../../data/compare-values.js';
import type { ParseOptions } from '../../data/value.js';
import type { Typed } from '../tree.js';
import type { NonNullValue } from '../values/comparing.js';
import type { Accumulator } from './accumulator.js';
import { restoreClass } from './accumulator.js';
import { extremeAccumulator } from './extremes.js';
import { sumsAccumulator } from './sums.js';

export type Aggregate = Typed & { readonly kind: 'aggregate' };

const COUNT: Accumulator<number> = {
  empty: () => 0,
  add: (count) => count + 1,
  merge: (earlier, later) => earlier + later,
  finish: (count) => BigInt(count),
};

/** The accumulator for an aggregate. The caller must skip NULLs. */
export function accumulatorFor(aggregate: Aggregate, parseOptions: ParseOptions): Accumulator {
  const plain = plainAccumulator(aggregate, parseOptions);
  return dropsRepeats(aggregate) ? overDistinct(plain) : plain;
}

/** Whether the aggregate has a DISTINCT that can change its result. */
export function dropsRepeats({ name, distinct }: Aggregate): boolean {
  return distinct && ['count', 'sum', 'avg', 'stddev_samp'].includes(name);
}

function plainAccumulator({ name, arg, type }: Aggregate, parseOptions: ParseOptions): Accumulator {
  switch (name) {
    case 'count':
      return COUNT;
    case 'min':
    case 'bool_and':
      return extremeAccumulator(-1, type, parseOptions);
    case 'max':
    case 'bool_or':
      return extremeAccumulator(1, type, parseOptions);
    default:
      return sumsAccumulator(name, arg!.type, type);
  }
}

function overDistinct(plain: Accumulator): Accumulator<Map<string, NonNullValue>> {
  const keep = (seen: Map<string, NonNullValue>, key: string, value: NonNullValue): Map<string, NonNullValue> =>
    seen.has(key) ? seen : seen.set(key, value);
  return {
    empty: () => new Map(),
    add: (seen, value) => keep(seen, valueKey(value), value),
    merge: (earlier, later) => [...later].reduce((seen, [key, value]) => keep(seen, key, value), earlier),
    finish: (seen) =>
      plain.finish([...seen.values()].reduce((state, value) => plain.add(state, restoreClass(value)), plain.empty())),
  };
}
