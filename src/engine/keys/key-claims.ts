import { entryLength, rowOf } from './key-entry.js';
import type { KeyIndex, Repeat } from './key-index.js';
import { hasKey, type KeySet } from './key-set.js';

/** The keys that are taken, as one batch's records meet them in turn. */
export interface TakenKeys {
  has(entries: Int32Array, at: number): boolean;
  /** Takes these keys, and returns the entries whose key was taken already. */
  add(entries: Int32Array): Repeat[];
}

function* eachEntry(entries: Int32Array): Generator<Int32Array> {
  for (let at = 0; at < entries.length; at += entryLength(entries, at))
    yield entries.subarray(at, at + entryLength(entries, at));
}

/**
 * Makes the keys of accepted records count as taken.
 * @param met Those of them that this run has met.
 */
export function withAccepted(taken: TakenKeys, accepted: KeySet, met: KeyIndex, batch: number): TakenKeys {
  const repeatOf = (entry: Int32Array): Repeat => {
    const row = rowOf(entry, 0);
    return { row, firstBatch: batch, firstRow: row, ...met.add(entry, batch)[0], isAccepted: true };
  };
  return {
    has: (entries, at) => hasKey(accepted, entries, at) || taken.has(entries, at),
    add: (entries) =>
      [...eachEntry(entries)].flatMap((entry) => (hasKey(accepted, entry, 0) ? repeatOf(entry) : taken.add(entry))),
  };
}

/** One duplicate test's share of a batch. */
export interface Claim {
  readonly entries: Int32Array;
  readonly taken: TakenKeys;
  /** Whether a repeat is held back. */
  readonly isError: boolean;
}

/**
 * Finds each test's repeats, where a record that is held back takes no key. It goes a record at a time, since a
 * repeat under one test must leave its keys free under the others.
 * @param failed For each row: 1 if another test holds it back.
 */
export function repeatsAmongKept(claims: readonly Claim[], failed: Uint8Array): Repeat[][] {
  const cursors = claims.map((claim) => ({ ...claim, at: 0, repeats: [] as Repeat[] }));
  for (let row = 0; row < failed.length; row++) {
    const keyed = cursors.filter(({ entries, at }) => at < entries.length && rowOf(entries, at) === row);
    const isTaken = keyed.map(({ taken, entries, at }) => taken.has(entries, at));
    const isHeld = failed[row] === 1 || keyed.some(({ isError }, place) => isError && isTaken[place]);
    for (const [place, cursor] of keyed.entries()) {
      const { taken, entries, at } = cursor;
      cursor.at += entryLength(entries, at);
      if (!isHeld || isTaken[place]) cursor.repeats.push(...taken.add(entries.subarray(at, cursor.at)));
    }
  }
  return cursors.map(({ repeats }) => repeats);
}
