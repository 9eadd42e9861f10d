import type { Scratch } from '../spill/scratch.js';
import { entryLength, rowOf } from './key-entry.js';
import { ABSENT } from './key-table.js';
import { SpillingKeyTable } from './spilling-key-table.js';

export interface Repeat {
  readonly row: number;
  /** The first record with its key. */
  readonly firstBatch: number;
  readonly firstRow: number;
  /** Its key is that of an accepted record. The first of the run to have that key is its own first. */
  readonly isAccepted?: boolean;
}

/** The keys met so far, for telling a repeat at once. */
export class KeyIndex {
  private readonly keys: SpillingKeyTable;

  /** @param share Of the run's allowance. */
  constructor(scratch: Scratch, share = 1 / 16) {
    this.keys = new SpillingKeyTable(scratch, scratch.allowance * share);
  }

  /** Adds a batch's entries, and returns those whose key was met before. */
  add(entries: Int32Array, batch: number): Repeat[] {
    const { keys } = this;
    const repeats: Repeat[] = [];
    for (let at = 0; at < entries.length; at += entryLength(entries, at)) {
      const first = keys.add(entries, at, batch);
      const { table } = keys;
      if (table.countOf(first) > 1)
        repeats.push({
          row: rowOf(entries, at),
          firstBatch: table.batchOf(first),
          firstRow: rowOf(table.arena, first),
        });
    }
    return repeats;
  }

  has(entries: Int32Array, at: number): boolean {
    return this.keys.find(entries, at) !== ABSENT;
  }

  release(): void {
    this.keys.release();
  }
}
