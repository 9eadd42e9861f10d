import { UNUSUAL } from '../../data/batch.js';
import { entryLength, HASH, KEY, sealEntry } from './key-entry.js';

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

/** Writes one number of each key into entries of one `stride`. Returns false if one is NULL or unusual. */
export function spreadNumbers(
  values: Float64Array,
  part: number,
  stride: number,
  out: Int32Array,
  length: number,
): boolean {
  const halves = new Int32Array(values.buffer, values.byteOffset, length * 2);
  for (let row = 0, at = KEY + part * 2; row < length; row++, at += stride) {
    const value = values[row]!;
    if (!(value < UNUSUAL)) return false;
    // -0 has a bit of its own.
    out[at] = value === 0 ? 0 : halves[row * 2 + 1]!;
    out[at + 1] = halves[row * 2]!;
  }
  return true;
}

export function sealEntries(words: Int32Array, stride: number, length: number): void {
  for (let row = 0, at = 0; row < length; row++, at += stride) sealEntry(words, at, at + stride, row);
}
