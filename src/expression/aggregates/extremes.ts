import type { DataType } from '../../data/data-type.js';
import { formatValue } from '../../data/format-value.js';
import type { ParseOptions } from '../../data/value.js';
import { RowFault } from '../tree.js';
import { categoryOf, compareAcrossZones, inferForOrdering, type NonNullValue, quoted } from '../values/comparing.js';
import type { Accumulator } from './accumulator.js';
import { restoreClass } from './accumulator.js';

/**
 * `min` and `max`. Untyped values may mix numbers, dates and text, so the state holds the best of each category. A mix
 * is reported only at the end, so that the result does not depend on batch boundaries. Of equal values, the first is
 * kept.
 */
export function extremeAccumulator(
  direction: 1 | -1,
  type: DataType,
  parseOptions: ParseOptions,
): Accumulator<NonNullValue[]> {
  const offer = (best: NonNullValue[], value: NonNullValue): NonNullValue[] => {
    const index = best.findIndex((held) => categoryOf(restoreClass(held)) === categoryOf(value));
    if (index < 0) best.push(value);
    else if (compareAcrossZones(value, restoreClass(best[index]!), parseOptions.timezone) * direction > 0)
      best[index] = value;
    return best;
  };
  const text = (value: NonNullValue): string => formatValue(value, parseOptions.timezone)!;
  return {
    empty: () => [],
    add: (best, value) =>
      offer(best, type.kind === 'untyped' ? inferForOrdering(value as string, parseOptions) : value),
    merge: (earlier, later) => later.map(restoreClass).reduce(offer, earlier),
    finish(state) {
      const best = state.map(restoreClass);
      if (best.length > 1) {
        const mixed = best.map((value) => `${categoryOf(value)} (${quoted(text(value))})`).sort();
        throw new RowFault(`the values mix ${mixed.join(' and ')}`);
      }
      return best[0] === undefined ? null : type.kind === 'untyped' ? text(best[0]) : best[0];
    },
  };
}
