import { PartitionedLog } from '../spill/partitioned-log.js';
import type { Scratch } from '../spill/scratch.js';
import { BATCH, rowOf } from './key-entry.js';
import type { KeyTable } from './key-table.js';

const BATCHES_PER_PARTITION = 64;

/** A distinct key, by its first record. */
export interface KeyGroup {
  readonly batch: number;
  readonly row: number;
  readonly records: number;
}

/** Collects keys in any order, and gives them back in the order of their first records. */
export class KeyGroups {
  private readonly log: PartitionedLog;

  constructor(private readonly scratch: Scratch) {
    this.log = new PartitionedLog(0, scratch);
  }

  addFrom(table: KeyTable, leastRecords: number): void {
    table.forEach((entry) => {
      if (table.countOf(entry) < leastRecords) return;
      const batch = table.arena[entry + BATCH]!;
      this.log.add(Math.floor(batch / BATCHES_PER_PARTITION), [batch, rowOf(table.arena, entry), table.countOf(entry)]);
    });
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
