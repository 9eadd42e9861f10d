import type { TextRow } from '../../../data/value.js';
import { entryLength } from '../../keys/key-entry.js';

// Groups lie end to end in one array, and each is known by its offset there. A group is a fixed number of doubles, its
// `width`, and then the entry of its key, padded to a whole double. A state of zeros is empty.
// wasm/assembly/groups.ts writes the same layout.

/** The double that has the index of a group's first record: within the batch at first, and later within the table. */
export const FIRST = 0;
export const NO_GROUP = -1;

export interface Groups {
  readonly cells: Float64Array;
  /** By group, for the few that have one. */
  readonly exact: Map<number, ExactPart>;
}

/** What a group's doubles can't hold. It survives `structuredClone`. */
export interface ExactPart {
  /** By aggregate: its accumulator's state. Where there is one, that aggregate's doubles mean nothing. */
  readonly states: unknown[];
  fault?: Fault | undefined;
  /** Where the key does not tell it. */
  name?: GroupName;
}

/** The records on which something can't be computed, and the reason for the first. */
export interface Fault {
  readonly count: number;
  readonly reason: string;
}

export interface GroupName {
  /** The values of the keys, as the group's first record has them. */
  readonly labels: TextRow;
  readonly recordId: string | null;
}

/** One batch's groups. They lie in the heap, until the check ends. */
export interface Grouping extends Groups {
  readonly words: Int32Array;
  readonly width: number;
  /** Each row's group. */
  readonly byRow: Int32Array;
}

/** Where the entry of a group's key starts, in words. */
export function entryOf(group: number, width: number): number {
  return 2 * (group + width);
}

export function nextGroup(words: Int32Array, group: number, width: number): number {
  return group + width + ((entryLength(words, entryOf(group, width)) + 1) >> 1);
}

/** Visits the groups in the order in which they were added. */
export function forEachGroup(words: Int32Array, width: number, visit: (group: number) => void): void {
  for (let group = 0; 2 * group < words.length; group = nextGroup(words, group, width)) visit(group);
}

/** Gives the group an exact part, if it has none yet. */
export function exactPartOf({ exact }: Pick<Groups, 'exact'>, group: number): ExactPart {
  return exact.get(group) ?? exact.set(group, { states: [] }).get(group)!;
}

export function joinFaults(earlier: Fault | undefined, later: Fault): Fault {
  return earlier ? { count: earlier.count + later.count, reason: earlier.reason } : later;
}
