import { deserialize, serialize } from 'node:v8';
import type { Scratch, Spillable } from '../../spill/scratch.js';
import type { ScratchFile } from '../../spill/scratch-file.js';

export const PARTITION_BITS = 5;
const PARTITIONS = 2 ** PARTITION_BITS;
/** A map this small is never spilled, whatever the allowance, so splitting into partitions always ends. */
const ALWAYS_HELD = 256;
/** Half of what a `Map` can hold. */
const MOST_HELD = 2 ** 23;

export interface MapPolicy<Key, Item> {
  merge(earlier: Item, later: Item): Item;
  /** An estimate of an entry's memory. */
  bytesOf(key: Key, item: Item): number;
  /** Only the low `PARTITION_BITS` count. A partition that is still too large is split at the next depth. */
  partitionOf(key: Key, depth: number): number;
  /** Orders the keys of one partition. */
  compare?(a: Key, b: Key): number;
}

/** Merges items by key, in the order added, and moves them to partitions on disk when memory is short. */
export class SpillingMap<Key, Item> implements Spillable {
  private readonly items = new Map<Key, Item>();
  private bytes = 0;
  private file: ScratchFile | undefined;
  private readonly extents = Array.from({ length: PARTITIONS }, (): { offset: number; size: number }[] => []);

  constructor(
    private readonly policy: MapPolicy<Key, Item>,
    private readonly scratch: Scratch,
    private readonly depth = 0,
  ) {
    scratch.track(this);
  }

  get heldBytes(): number {
    return this.items.size > ALWAYS_HELD ? this.bytes : 0;
  }

  add(key: Key, item: Item): void {
    const earlier = this.items.get(key);
    if (earlier === undefined) this.bytes += this.policy.bytesOf(key, item);
    this.items.set(key, earlier === undefined ? item : this.policy.merge(earlier, item));
    if (this.items.size >= MOST_HELD) this.spill();
  }

  spill(): void {
    this.file ??= this.scratch.createFile();
    const partitions = this.extents.map((): [Key, Item][] => []);
    for (const entry of this.items)
      partitions[this.policy.partitionOf(entry[0], this.depth) & (PARTITIONS - 1)]!.push(entry);
    for (const [place, entries] of partitions.entries()) {
      if (entries.length === 0) continue;
      const bytes = serialize(entries);
      this.extents[place]!.push({ offset: this.file.append(bytes), size: bytes.length });
    }
    this.items.clear();
    this.bytes = 0;
  }

  /** Yields each key's merged item once, partition by partition. The map can't be used afterwards. */
  *drain(): Generator<Item> {
    this.scratch.untrack(this);
    if (this.file === undefined) return yield* this.drainHeld();
    this.spill();
    for (const extents of this.extents.filter(({ length }) => length > 0)) {
      const partition = new SpillingMap(this.policy, this.scratch, this.depth + 1);
      for (const { offset, size } of extents) {
        const bytes = Buffer.allocUnsafe(size);
        this.file.read(bytes, offset);
        for (const [key, item] of deserialize(bytes) as [Key, Item][]) partition.add(key, item);
        this.scratch.rebalance();
      }
      yield* partition.drain();
    }
    this.file.close();
  }

  private *drainHeld(): Generator<Item> {
    const { compare } = this.policy;
    for (const key of compare ? [...this.items.keys()].sort(compare) : this.items.keys()) {
      yield this.items.get(key)!;
      this.items.delete(key);
    }
  }
}
