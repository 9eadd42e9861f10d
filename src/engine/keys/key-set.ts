import type { Scratch } from '../spill/scratch.js';
import { type DenseKeys, denseKeysOf, isAmong } from './dense-keys.js';
import { numberIn } from './key-encoder.js';
import { entryLength, HASH, rowOf } from './key-entry.js';
import type { KeyLog } from './key-log.js';
import { isInRun, type KeyRun, writeRun } from './key-run.js';
import { ABSENT, findKey } from './key-table.js';
import { TABLE_OVERHEAD } from './resolve-keys.js';
import { SpillingKeyTable } from './spilling-key-table.js';

/**
 * A parent table's keys. It is plain data over shared memory or an open file, so threads need no copy. Only a stream,
 * which has one thread, has them in a `SpillingKeyTable`.
 */
export type KeySet =
  | { readonly slots: Int32Array; readonly arena: Int32Array }
  | DenseKeys
  | { readonly runs: readonly RangeRun[] }
  | SpillingKeyTable;

/** The keys of one range of hashes, which starts where the one before it ends. */
interface RangeRun extends KeyRun {
  readonly below: number;
}

export function toKeySet(log: KeyLog, scratch: Scratch, areNumbers = false): KeySet {
  const dense = areNumbers ? denseKeysOf(log, (bytes) => scratch.reserve(bytes)) : undefined;
  if (dense) return dense;
  if (scratch.reserve(log.byteLength * TABLE_OVERHEAD)) {
    const table = log.toTable();
    return { slots: shared(table.slots), arena: shared(table.arena) };
  }
  const file = scratch.createFile();
  const runs: RangeRun[] = [];
  for (const { table, range } of log.slices()) runs.push({ ...writeRun(table, file), below: range.to });
  return { runs };
}

function shared(words: Int32Array): Int32Array {
  const copy = new Int32Array(new SharedArrayBuffer(words.byteLength));
  copy.set(words);
  return copy;
}

/** The rows of the entries whose key is not in the set. */
export function rowsMissingFrom(set: KeySet, entries: Int32Array): number[] {
  const rows: number[] = [];
  for (let at = 0; at < entries.length; at += entryLength(entries, at)) {
    if (!hasKey(set, entries, at)) rows.push(rowOf(entries, at));
  }
  return rows;
}

export function hasKey(set: KeySet, entries: Int32Array, at: number): boolean {
  if (set instanceof SpillingKeyTable) return set.find(entries, at) !== ABSENT;
  if ('bits' in set) return isAmong(set, numberIn(entries, at));
  return 'runs' in set ? isOnDisk(set.runs, entries, at) : findKey(set.slots, set.arena, entries, at) !== ABSENT;
}

function isOnDisk(runs: readonly RangeRun[], entries: Int32Array, at: number): boolean {
  const hash = entries[at + HASH]! >>> 0;
  let [low, high] = [0, runs.length - 1];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (hash < runs[middle]!.below) high = middle;
    else low = middle + 1;
  }
  return isInRun(runs[low]!, entries, at);
}
