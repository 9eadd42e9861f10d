import { type Partition, PartitionedLog } from '../spill/partitioned-log.js';
import type { Scratch } from '../spill/scratch.js';
import { BATCH, entryLength, HASH, PARTITIONS, partitionOf, rowOf } from './key-entry.js';
import { KeyTable } from './key-table.js';

/** A table takes up to this many times the bytes of its entries. */
export const TABLE_OVERHEAD = 3;
const SMALLEST_TABLE_BYTES = 1 << 16;

/** Some of a partition's keys. Its slices come in the order of `passOf`. */
export interface KeySlice {
  readonly table: KeyTable;
  readonly partition: number;
}

export function passOf(hash: number, passes: number): number {
  return Math.floor(((Math.imul(hash, 0x9e3779b1) >>> 0) / 2 ** 32) * passes);
}

/** Every record's key, in hash partitions that are each small enough to resolve in the processor's cache. */
export class KeyLog {
  private readonly log: PartitionedLog;

  constructor(private readonly scratch: Scratch) {
    this.log = new PartitionedLog(PARTITIONS, scratch);
  }

  get byteLength(): number {
    return this.log.partitions.reduce((sum, partition) => sum + partition.words * 4, 0);
  }

  append(entries: Int32Array, batch: number): void {
    const { log } = this;
    const { partitions } = log;
    for (let at = 0; at < entries.length; ) {
      const length = entryLength(entries, at);
      const partition = partitions[partitionOf(entries[at + HASH]!)]!;
      if (partition.used + length > partition.page.length) log.turnPage(partition, length);
      const { page, used } = partition;
      for (let word = 0; word < length; word++) page[used + word] = entries[at + word]!;
      page[used + BATCH] = batch;
      partition.used = used + length;
      at += length;
    }
  }

  /** Puts all the keys in one table. */
  toTable(): KeyTable {
    const table = new KeyTable();
    for (const partition of this.log.partitions) for (const words of this.log.read(partition)) fill(table, words, 0, 1);
    return table;
  }

  /** Gives the distinct keys slice by slice, in one table that it reuses, and tells of each record of a repeated key at least once. */
  *slices(onRepeated?: (batch: number, row: number) => void): Generator<KeySlice> {
    const table = new KeyTable();
    const room = Math.max(SMALLEST_TABLE_BYTES, this.scratch.allowance / 4);
    const fits = (partition: Partition, pass: number, passes: number): boolean => {
      table.clear();
      for (const words of this.log.read(partition)) {
        if (passes === 1 && table.entryBytes * TABLE_OVERHEAD > room) return false;
        fill(table, words, pass, passes, onRepeated);
      }
      return true;
    };
    for (const [index, partition] of this.log.partitions.entries()) {
      // A large partition may hold few distinct keys, so one pass is tried first.
      const passes = fits(partition, 0, 1) ? 1 : Math.max(2, Math.ceil((partition.words * 4 * TABLE_OVERHEAD) / room));
      for (let pass = 0; pass < passes; pass++) {
        if (passes > 1) fits(partition, pass, passes);
        yield { table, partition: index };
      }
    }
  }

  release(): void {
    this.log.release();
  }
}

function fill(
  table: KeyTable,
  words: Int32Array,
  pass: number,
  passes: number,
  onRepeated?: (batch: number, row: number) => void,
): void {
  for (let at = 0; at < words.length; at += entryLength(words, at)) {
    if (passes > 1 && passOf(words[at + HASH]!, passes) !== pass) continue;
    const first = table.add(words, at);
    const count = table.countOf(first);
    if (count === 1 || onRepeated === undefined) continue;
    if (count === 2) onRepeated(table.arena[first + BATCH]!, rowOf(table.arena, first));
    onRepeated(words[at + BATCH]!, rowOf(words, at));
  }
}
