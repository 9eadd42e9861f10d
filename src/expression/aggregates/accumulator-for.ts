import type { ParseOptions } from '../../data/value.js';
import type { Typed } from '../tree.js';
import type { Accumulator } from './accumulator.js';
import { extremeAccumulator } from './extremes.js';
import { sumsAccumulator } from './sums.js';

export type Aggregate = Typed & { readonly kind: 'aggregate' };

const COUNT: Accumulator<number> = {
  empty: () => 0,
  add: (count) => count + 1,
  merge: (earlier, later) => earlier + later,
  finish: (count) => BigInt(count),
};

/** Whether the aggregate has a DISTINCT that can change its result. */
export function dropsRepeats({ name, distinct }: Aggregate): boolean {
  return distinct && ['count', 'sum', 'avg', 'stddev_samp'].includes(name);
}

/** The caller must skip NULLs, and with `dropsRepeats` the repeats, since only it can keep them on disk. */
export function accumulatorFor({ name, arg, type }: Aggregate, parseOptions: ParseOptions): Accumulator {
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
