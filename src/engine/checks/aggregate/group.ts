import type { TextRow } from '../../../data/value.js';
import type { Accumulator } from '../../../expression/aggregates/accumulator.js';
import type { MapPolicy } from './spilling-map.js';

/** What is known of one group, from one batch or from many. */
export interface Group {
  /** The index of its first record: within the batch at first, and within the table once it is in the tally. */
  first: number;
  /** The values of its keys. */
  readonly labels: TextRow;
  readonly recordId: string | null;
  /** One for each aggregate. */
  readonly states: unknown[];
  /** The records on which something can't be computed, and the reason for the first. */
  fault: { count: number; readonly reason: string } | undefined;
}

/** Gathers the records whose filter or group can't be computed. No encoded key has this length. */
export const UNPLACED = '?';

const GROUP_BYTES = 300;
const STATE_BYTES = 130;

export function bytesOfTexts(texts: TextRow): number {
  return texts.reduce((bytes, text) => bytes + 24 + 2 * (text?.length ?? 0), 0);
}

export function groupPolicy(accumulators: readonly Accumulator[]): MapPolicy<string, Group> {
  return {
    merge(earlier, later) {
      accumulators.forEach((accumulator, place) => {
        earlier.states[place] = accumulator.merge(earlier.states[place], later.states[place]);
      });
      if (earlier.fault && later.fault) earlier.fault.count += later.fault.count;
      earlier.fault ??= later.fault;
      return earlier;
    },
    bytesOf: (key, { labels, states }) => GROUP_BYTES + key.length + bytesOfTexts(labels) + STATE_BYTES * states.length,
    partitionOf(key, depth) {
      let hash = Math.imul(depth + 1, 0x2545f491);
      for (let at = 0; at < key.length; at++) {
        hash = Math.imul(hash ^ key.charCodeAt(at), 0x9e3779b1);
        hash ^= hash >>> 15;
      }
      return Math.imul(hash, 0x85ebca6b) >>> 16;
    },
  };
}
