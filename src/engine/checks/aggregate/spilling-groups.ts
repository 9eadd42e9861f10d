import { deserialize, serialize } from 'node:v8';
import { wordsOf } from '../../../wasm/arena.js';
import { reusableWords } from '../../kernels/kernel.js';
import { HASH } from '../../keys/key-entry.js';
import { ByteLog } from '../../spill/byte-log.js';
import type { Scratch, Spillable } from '../../spill/scratch.js';
import type { AggregatePlan } from './aggregate-plan.js';
import { GroupTable } from './group-table.js';
import { type ExactPart, entryOf, FIRST, type Groups, nextGroup } from './groups.js';

const PARTITION_BITS = 7;
const PARTITIONS = 2 ** PARTITION_BITS;
/** A hash has bits for no more levels of partitions. */
const DEEPEST = 4;
/** A table this small is never split, whatever the allowance. */
const ALWAYS_HELD = 64;
/** The rest is for the table's growth, for its partitions, and for the groups that fail. */
const TABLE_SHARE = 0.25;
/** Offsets of words must stay within 31 bits, and a `Map` holds 2^24 exact parts. */
const MOST_TABLE_BYTES = 2 ** 31;
/**
 * Once the groups have outgrown the table, most will pass through partitions whatever its size. One that fits the
 * processor's cache is then quicker, and still merges the keys that are frequent or come in runs.
 */
const CACHED_TABLE_BYTES = 2 ** 21;

/** Only the low `PARTITION_BITS` count. A partition that is still too large is split at the next depth. */
export type Partitioning = (table: GroupTable, group: number, depth: number) => number;

export function byHash(width: number): Partitioning {
  return ({ words }, group, depth) => words[entryOf(group, width) + HASH]! >>> (32 - PARTITION_BITS * (depth + 1));
}

/** By the leading bits of the first record's index, so that the partitions are in order. */
export function byFirstRecord(records: number): Partitioning {
  const bits = records.toString(2).length;
  return ({ cells }, group, depth) => Math.floor(cells[group + FIRST]! / 2 ** (bits - PARTITION_BITS * (depth + 1)));
}

/** Merges groups by key, in the order added. When its table is full they move to partitions, which can go to disk. */
export class SpillingGroups implements Spillable {
  private mostBytes: number;
  private log: ByteLog | undefined;
  /** By partition: its chunks in the log. */
  private chunks: number[][] = [];
  private readonly buffer = reusableWords();

  constructor(
    private readonly plan: AggregatePlan,
    private readonly partitionOf: Partitioning,
    private readonly scratch: Scratch,
    private readonly depth = 0,
    private table = new GroupTable(plan),
  ) {
    this.mostBytes = Math.min(scratch.allowance * TABLE_SHARE, MOST_TABLE_BYTES);
    scratch.track(this);
  }

  get heldBytes(): number {
    return this.canSplit() ? this.table.byteLength : 0;
  }

  /** The table, to add one group to. */
  open(): GroupTable {
    if (this.table.byteLength > this.mostBytes && this.canSplit()) this.flush();
    return this.table;
  }

  /** @param offset To add to the index of each first record, which changes `groups`. */
  add(groups: Groups, offset = 0): void {
    const { cells } = groups;
    const words = wordsOf(cells);
    for (let group = 0; group < cells.length; group = nextGroup(words, group, this.plan.width)) {
      cells[group + FIRST]! += offset;
      this.open().add(groups, words, group);
    }
  }

  spill(): void {
    this.flush().spill();
    this.table = new GroupTable(this.plan);
  }

  /** Yields every group once, in a table for each partition, which is valid until the next. It can be read once. */
  *drain(): Generator<GroupTable> {
    const { log, scratch } = this;
    scratch.untrack(this);
    if (log === undefined) return yield this.table;
    this.flush();
    for (const chunks of this.chunks.filter(({ length }) => length > 0)) {
      const partition = new SpillingGroups(this.plan, this.partitionOf, scratch, this.depth + 1, this.table);
      for (const chunk of chunks) {
        partition.add(unpack(log.read(chunk)));
        scratch.rebalance();
      }
      yield* partition.drain();
      this.table = partition.table;
      this.table.clear();
    }
    log.release();
  }

  private canSplit(): boolean {
    return this.table.size > ALWAYS_HELD && this.depth < DEEPEST;
  }

  private flush(): ByteLog {
    const { table, depth } = this;
    if (this.log === undefined) {
      this.log = new ByteLog(this.scratch);
      this.chunks = Array.from({ length: PARTITIONS }, () => []);
    }
    const members = this.chunks.map((): number[] => []);
    table.forEach((group) => {
      members[this.partitionOf(table, group, depth) & (PARTITIONS - 1)]!.push(group);
    });
    for (const [partition, groups] of members.entries()) {
      if (groups.length === 0) continue;
      this.chunks[partition]!.push(this.log.length);
      this.log.append(this.pack(groups));
    }
    if (this.mostBytes > CACHED_TABLE_BYTES) this.table = new GroupTable(this.plan);
    else table.clear();
    this.mostBytes = Math.min(this.mostBytes, CACHED_TABLE_BYTES);
    return this.log;
  }

  /** A chunk is two sizes in bytes, then the groups, and then their exact parts. Its size is a multiple of 8. */
  private pack(groups: readonly number[]): Uint8Array {
    const { words, exact } = this.table;
    const { width } = this.plan;
    const parts = new Map<number, ExactPart>();
    let length = 0;
    for (const group of groups) {
      if (exact.size > 0 && exact.has(group)) parts.set(length, exact.get(group)!);
      length += nextGroup(words, group, width) - group;
    }
    const serialized = parts.size > 0 ? serialize(parts) : new Uint8Array(0);
    const size = 8 + 8 * length + 8 * Math.ceil(serialized.length / 8);
    const chunk = this.buffer(size / 4);
    chunk.set([8 * length, serialized.length]);
    let used = 2;
    for (const group of groups) {
      const end = 2 * nextGroup(words, group, width);
      for (let word = 2 * group; word < end; word++) chunk[used++] = words[word]!;
    }
    const bytes = new Uint8Array(chunk.buffer, 0, size);
    bytes.set(serialized, 4 * used);
    return bytes;
  }
}

function unpack(chunk: Uint8Array): Groups {
  const [size = 0, exactSize = 0] = wordsOf(chunk);
  return {
    cells: new Float64Array(chunk.buffer, chunk.byteOffset + 8, size / 8),
    exact: exactSize > 0 ? deserialize(chunk.subarray(8 + size, 8 + size + exactSize)) : new Map(),
  };
}
