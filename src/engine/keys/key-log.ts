import { workbench } from '../../wasm/workbench.js';
import { reusableWords } from '../kernels/kernel.js';
import { type Partition, PartitionedLog } from '../spill/partitioned-log.js';
import type { Scratch } from '../spill/scratch.js';
import { BATCH, entryLength, HASH, PARTITIONS, rowOf } from './key-entry.js';
import { countHashes, nextSharedHash } from './key-loops.js';
import { KeyTable } from './key-table.js';

/** A table takes up to this many times the bytes of its entries. */
export const TABLE_OVERHEAD = 3;
const SMALLEST_TABLE_BYTES = 1 << 16;
/** Within a partition, 24 bits of a hash vary, and a word holds 16 counts. */
const MOST_COUNT_WORDS = 1 << 20;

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
    // Writing each entry straight to its partition would miss the cache nearly every time, so they are sorted first.
    const bench = workbench();
    const [from, to, counters] = [
      bench.place(entries),
      bench.reserve(entries.byteLength),
      bench.reserve(PARTITIONS * 4),
    ];
    bench.loops.sortByPartition(from, from + entries.byteLength, batch, counters, to);
    const ends = bench.words(counters, PARTITIONS);
    for (let partition = 0, start = 0; start < entries.byteLength; start = ends[partition++]!) {
      if (ends[partition]! > start) this.log.add(partition, bench.words(to + start, (ends[partition]! - start) >> 2));
    }
  }

  /** Puts all the keys in one table. */
  toTable(): KeyTable {
    const table = new KeyTable();
    for (const partition of this.log.partitions)
      for (const words of this.log.read(partition)) fill(table, words, { pass: 0, passes: 1 });
    return table;
  }

  /**
   * Gives the distinct keys slice by slice, in one table that it reuses.
   * @param onRepeated Hears of each record of a repeated key, at least once. Other keys may then be left out.
   */
  *slices(onRepeated?: OnRepeated): Generator<KeySlice> {
    const countWords = reusableWords();
    let counts: Int32Array | undefined;
    const table = new KeyTable();
    const room = Math.max(SMALLEST_TABLE_BYTES, this.scratch.allowance / 4);
    const fits = (partition: Partition, pass: number, passes: number): boolean => {
      table.clear();
      for (const words of this.log.read(partition)) {
        if (passes === 1 && table.entryBytes * TABLE_OVERHEAD > room) return false;
        fill(table, words, { pass, passes, counts, onRepeated });
      }
      return true;
    };
    for (const [index, partition] of this.log.partitions.entries()) {
      if (onRepeated) {
        const size = Math.min(MOST_COUNT_WORDS, 2 ** Math.ceil(Math.log2(partition.words / 4 + 1)));
        counts = countWords(size).subarray(0, size).fill(0);
        for (const words of this.log.read(partition)) countHashes(words, counts);
      }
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

type OnRepeated = (batch: number, row: number) => void;

interface Filling {
  readonly pass: number;
  readonly passes: number;
  /** With these, a key whose hash no other shares is left out. */
  readonly counts?: Int32Array | undefined;
  readonly onRepeated?: OnRepeated | undefined;
}

function fill(table: KeyTable, words: Int32Array, { pass, passes, counts, onRepeated }: Filling): void {
  for (let at = 0; at < words.length; at += entryLength(words, at)) {
    if (counts) at = nextSharedHash(words, at, counts);
    if (at === words.length) return;
    if (passes > 1 && passOf(words[at + HASH]!, passes) !== pass) continue;
    const first = table.add(words, at);
    const count = table.countOf(first);
    if (count === 1 || onRepeated === undefined) continue;
    if (count === 2) onRepeated(table.arena[first + BATCH]!, rowOf(table.arena, first));
    onRepeated(words[at + BATCH]!, rowOf(words, at));
  }
}
