import type { Scratch } from '../spill/scratch.js';
import { type DenseKeys, denseKeysOf } from './dense-keys.js';
import { entryLength, HASH, partitionOf, rowOf } from './key-entry.js';
import { type KeyLog, passOf, TABLE_OVERHEAD } from './key-log.js';
import { findInRun, type KeyRun, writeRun } from './key-run.js';
import { ABSENT, findKey } from './key-table.js';

/** A parent table's keys. It is plain data over shared memory or an open file, so threads need no copy. */
export type KeySet =
  | { readonly slots: Int32Array; readonly arena: Int32Array; readonly dense?: DenseKeys | undefined }
  /** By partition, then by pass. */
  | { readonly runs: readonly (readonly KeyRun[] | undefined)[] };

export function toKeySet(log: KeyLog, scratch: Scratch): KeySet {
  if (scratch.reserve(log.byteLength * TABLE_OVERHEAD)) {
    const table = log.toTable();
    return { slots: shared(table.slots), arena: shared(table.arena), dense: denseKeysOf(table) };
  }
  const file = scratch.createFile();
  const runs: KeyRun[][] = [];
  for (const { table, partition } of log.slices())
    runs[partition] = [...(runs[partition] ?? []), writeRun(table, file)];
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
    const found =
      'runs' in set ? isOnDisk(set.runs, entries, at) : findKey(set.slots, set.arena, entries, at) !== ABSENT;
    if (!found) rows.push(rowOf(entries, at));
  }
  return rows;
}

function isOnDisk(runs: readonly (readonly KeyRun[] | undefined)[], entries: Int32Array, at: number): boolean {
  const hash = entries[at + HASH]!;
  const passes = runs[partitionOf(hash)];
  return passes !== undefined && findInRun(passes[passOf(hash, passes.length)]!, entries, at) !== undefined;
}
