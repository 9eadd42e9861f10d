import { entryLength, HASH } from './key-entry.js';

/** Counts hashes by their low bits, up to 2, in two bits each. */
export function countHashes(entries: Int32Array, counts: Int32Array): void {
  const mask = counts.length - 1;
  for (let at = 0, end = entries.length; at < end; at += entryLength(entries, at)) {
    const hash = entries[at + HASH]!;
    const once = 1 << (hash << 1);
    const word = counts[(hash >>> 4) & mask]!;
    counts[(hash >>> 4) & mask] = word | once | ((word & once) << 1);
  }
}

/** The first entry from `from` on whose hash was counted twice, or the end. */
export function nextSharedHash(entries: Int32Array, from: number, counts: Int32Array): number {
  const mask = counts.length - 1;
  let at = from;
  for (const end = entries.length; at < end; at += entryLength(entries, at)) {
    const hash = entries[at + HASH]!;
    if (counts[(hash >>> 4) & mask]! & (2 << (hash << 1))) break;
  }
  return at;
}
