import { PartitionedLog } from '../spill/partitioned-log.js';
import type { Scratch } from '../spill/scratch.js';
import { rowOf } from './key-entry.js';
import type { KeyTable } from './key-table.js';

const BATCHES_PER_PARTITION = 64;

/** A distinct key, by its first record. */
export interface KeyGroup {
  readonly batch: number;
  readonly row: number;
  readonly records: number;
}

/** The batch, the row and the number of records of each key that has at least `leastRecords`. */
export function groupsIn(table: KeyTable, leastRecords: number): Int32Array {
  const groups: number[] = [];
  table.forEach((entry) => {
    if (table.countOf(entry) >= leastRecords)
      groups.push(table.batchOf(entry), rowOf(table.arena, entry), table.countOf(entry));
  });
  return Int32Array.from(groups);
}

/** Collects keys in any order, and gives them back in the order of their first records. */
export class KeyGroups {
  private readonly log: PartitionedLog;

  constructor(private readonly scratch: Scratch) {
    this.log = new PartitionedLog(0, scratch);
  }

  /** @param groups As `groupsIn` gives them. */
  add(groups: Int32Array): void {
    for (let at = 0; at < groups.length; at += 3) {
      this.log.add(Math.floor(groups[at]! / BATCHES_PER_PARTITION), groups.subarray(at, at + 3));
    }
    this.scratch.rebalance();
  }

  /** Can be read once. */
  *inOrder(): Generator<KeyGroup> {
    for (const partition of this.log.partitions) {
      const groups: KeyGroup[] = [];
      for (const words of this.log.read(partition)) {
        for (let at = 0; at < words.length; at += 3) {
          groups.push({ batch: words[at]!, row: words[at + 1]!, records: words[at + 2]! >>> 0 });
        }
      }
      yield* groups.sort((a, b) => a.batch - b.batch || a.row - b.row);
    }
    this.log.release();
  }
}
