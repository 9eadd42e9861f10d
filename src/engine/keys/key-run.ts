import { readFully, type ScratchFile } from '../../formats/bytes/scratch-file.js';
import { reusableWords } from '../kernels/kernel.js';
import { entryLength, HASH, sameKey } from './key-entry.js';
import type { KeyTable } from './key-table.js';

const KEYS_PER_BUCKET = 32;

/** Distinct keys on disk, in buckets by hash, so that one read finds a key. Any thread can use it. */
export interface KeyRun {
  readonly descriptor: number;
  readonly offset: number;
  /** Where each bucket starts, in words; and one more, where the last ends. */
  readonly bounds: Uint32Array;
}

export function writeRun(table: KeyTable, file: ScratchFile): KeyRun {
  const { arena } = table;
  const buckets = Math.ceil(table.size / KEYS_PER_BUCKET) || 1;
  const bounds = new Uint32Array(buckets + 1);
  table.forEach((entry) => {
    bounds[bucketOf(arena[entry + HASH]!, buckets) + 1]! += entryLength(arena, entry);
  });
  for (let bucket = 0; bucket < buckets; bucket++) bounds[bucket + 1]! += bounds[bucket]!;
  const next = bounds.slice();
  const words = new Int32Array(bounds[buckets]!);
  table.forEach((entry) => {
    const bucket = bucketOf(arena[entry + HASH]!, buckets);
    for (let word = 0; word < entryLength(arena, entry); word++) words[next[bucket]!++] = arena[entry + word]!;
  });
  return { descriptor: file.descriptor, offset: file.append(words), bounds };
}

function bucketOf(hash: number, buckets: number): number {
  return (hash >>> 0) % buckets;
}

const bucketWords = reusableWords();

export function isInRun({ descriptor, offset, bounds }: KeyRun, words: Int32Array, at: number): boolean {
  const bucket = bucketOf(words[at + HASH]!, bounds.length - 1);
  const length = bounds[bucket + 1]! - bounds[bucket]!;
  const entries = bucketWords(length);
  readFully(descriptor, entries, offset + bounds[bucket]! * 4, length * 4);
  for (let entry = 0; entry < length; entry += entryLength(entries, entry))
    if (sameKey(entries, entry, words, at)) return true;
  return false;
}
