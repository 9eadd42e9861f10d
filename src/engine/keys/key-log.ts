import { withArena } from '../../wasm/arena.js';
import { ByteLog } from '../spill/byte-log.js';
import type { Scratch } from '../spill/scratch.js';
import type { KeyTable } from './key-table.js';
import type { EntryVisitor, HashRange, KeyChunk, KeySlice, OnRepeated } from './resolve-keys.js';
import {
  ALL_HASHES,
  allEntries,
  hashRanges,
  partitioned,
  resolveKeys,
  visitDistinct,
  visitEntries,
} from './resolve-keys.js';

/** Every record's key, batch by batch, for keyed state that is resolved on this thread. */
export class KeyLog {
  private readonly log: ByteLog;
  private readonly batches: Omit<KeyChunk, 'chunk'>[] = [];
  byteLength = 0;

  constructor(private readonly scratch: Scratch) {
    this.log = new ByteLog(scratch);
  }

  append(entries: Int32Array, batch: number): void {
    if (entries.length === 0) return;
    withArena((arena) => {
      const { bytes, isPartitioned } = partitioned(entries, arena);
      this.log.append(bytes);
      this.batches.push({ batch, isPartitioned });
    });
    this.byteLength += entries.byteLength;
  }

  /** Puts all the keys in one table. */
  toTable(): KeyTable {
    const [slice] = resolveKeys(this.chunks(), ALL_HASHES, Number.POSITIVE_INFINITY);
    return slice!.table;
  }

  /** Gives the distinct keys slice by slice, as `resolveKeys` does. */
  *slices(onRepeated?: OnRepeated): Generator<KeySlice> {
    const memory = this.scratch.allowance / 4;
    // Whoever takes a slice may make the log spill, so its chunks are listed anew.
    for (const range of hashRanges(this.chunks(), memory)) yield* resolveKeys(this.chunks(), range, memory, onRepeated);
  }

  /** Visits one entry of each key. Between ranges the run may spill. */
  forEachDistinct(visit: (words: Int32Array, at: number) => void): void {
    const memory = this.scratch.allowance / 4;
    for (const range of hashRanges(this.chunks(), memory)) {
      const isVisited = visitDistinct(this.chunks(), range, memory, visit);
      for (const { table } of isVisited ? [] : resolveKeys(this.chunks(), range, memory)) {
        table.forEach((entry) => {
          visit(table.arena, entry);
        });
        this.scratch.rebalance();
      }
      this.scratch.rebalance();
    }
  }

  /** Visits every entry of a range, in the order of their batches. `pause` is called between runs of them. */
  forEachIn(range: HashRange, visit: EntryVisitor, pause?: () => void): void {
    withArena((arena) => {
      for (const words of allEntries(this.chunks(), arena, range)) {
        visitEntries(words, range, visit);
        pause?.();
      }
    });
  }

  release(): void {
    this.log.release();
  }

  /** Valid until the log next spills. */
  chunks(): KeyChunk[] {
    return this.batches.map((batch, index) => ({ ...batch, chunk: this.log.chunk(index) }));
  }
}
