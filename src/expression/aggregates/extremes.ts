import type { DataType } from '../../data/data-type.js';
import { formatValue } from '../../data/format-value.js';
import type { Spelling } from '../../data/value.js';
import { RowFault } from '../tree.js';
import { compareAcrossZones, familyOf, orderedValue, type Present, quoted } from '../values/comparing.js';
import type { Accumulator } from './accumulator.js';
import { revive } from './revive.js';

/**
 * `min` and `max`. The state holds the best value of each family, since undeclared values may spell several; that is
 * a fault, but only at the end, so that it does not matter where the batches were cut. Of equals, the first stays.
 */
export function extremeAccumulator(direction: 1 | -1, type: DataType, spelling: Spelling): Accumulator<Present[]> {
  const offer = (best: Present[], value: Present): Present[] => {
    const place = best.findIndex((held) => familyOf(revive(held)) === familyOf(value));
    if (place < 0) best.push(value);
    else if (compareAcrossZones(value, revive(best[place]!), spelling.timezone) * direction > 0) best[place] = value;
    return best;
  };
  const text = (value: Present): string => formatValue(value, spelling.timezone)!;
  return {
    empty: () => [],
    add: (best, value) => offer(best, type.kind === 'untyped' ? orderedValue(value as string, spelling) : value),
    merge: (earlier, later) => later.map(revive).reduce(offer, earlier),
    finish(state) {
      const best = state.map(revive);
      if (best.length > 1) {
        const mixed = best.map((value) => `${familyOf(value)} (${quoted(text(value))})`).sort();
        throw new RowFault(`the values mix ${mixed.join(' and ')}`);
      }
      return best[0] === undefined ? null : type.kind === 'untyped' ? text(best[0]) : best[0];
    },
  };
}
