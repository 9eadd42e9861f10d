// A key is a run of 32-bit words, equal exactly when the values are. An entry is two words and then the key:
// its hash, and its row with the entry's length. Entries lie end to end.

export const HASH = 0;
const ROW_AND_LENGTH = 1;
export const KEY = 2;

/** In place of a length that needs more than 16 bits, which is then the key's first word. */
export const LONG_ENTRY = 0xffff;

export const PARTITIONS = 256;

export function entryLength(words: Int32Array, at: number): number {
  const length = words[at + ROW_AND_LENGTH]! >>> 16;
  return length === LONG_ENTRY ? words[at + KEY]! : length;
}

/** Where an entry's key starts. */
export function keyStart(words: Int32Array, at: number): number {
  return at + KEY + (words[at + ROW_AND_LENGTH]! >>> 16 === LONG_ENTRY ? 1 : 0);
}

export function rowOf(words: Int32Array, at: number): number {
  return words[at + ROW_AND_LENGTH]! & 0xffff;
}

export function setRow(words: Int32Array, at: number, row: number): void {
  words[at + ROW_AND_LENGTH] = (words[at + ROW_AND_LENGTH]! & ~0xffff) | row;
}

export function countEntries(words: Int32Array): number {
  let count = 0;
  for (let at = 0; at < words.length; at += entryLength(words, at)) count++;
  return count;
}

/** Among the entries of several batches, one with no key marks where a batch starts. It has that batch as its hash. */
export function writeMarker(words: Int32Array, at: number, batch: number): void {
  words[at + HASH] = batch;
  words[at + ROW_AND_LENGTH] = KEY << 16;
}

export function sameKey(a: Int32Array, aAt: number, b: Int32Array, bAt: number): boolean {
  const length = entryLength(a, aAt);
  if (a[aAt + HASH] !== b[bAt + HASH] || length !== entryLength(b, bAt)) return false;
  for (let word = KEY; word < length; word++) if (a[aAt + word] !== b[bAt + word]) return false;
  return true;
}

/** Writes the header of the entry whose key ends at `end`, and returns where the next one starts. */
export function sealEntry(words: Int32Array, at: number, end: number, row: number): number {
  let hash = 0x2545f491;
  for (let word = at + KEY; word < end; word++) {
    hash = Math.imul(hash ^ words[word]!, 0x9e3779b1);
    hash ^= hash >>> 15;
  }
  hash = Math.imul(hash, 0x85ebca6b);
  words[at + HASH] = hash ^ (hash >>> 16);
  words[at + ROW_AND_LENGTH] = row | (Math.min(end - at, LONG_ENTRY) << 16);
  if (end - at < LONG_ENTRY) return end;
  words.copyWithin(at + KEY + 1, at + KEY, end);
  words[at + KEY] = end - at + 1;
  return end + 1;
}
