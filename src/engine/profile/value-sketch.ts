import { FREQUENT_SHARE, MOST_LISTED } from '../../data/profile.js';
import { type Arena, withArena, wordsOf } from '../../wasm/arena.js';
import { kernels } from '../../wasm/heap.js';

// A hash's low 40 bits pick one of 1,024 counters in each of a count-min sketch's four rows. The next 12 pick a
// HyperLogLog's register, which keeps the most leading zeros, plus one, that it has seen in the low 32.
const REGISTERS = 4096;
const ROWS = [0, 1, 2, 3];
const WIDTH = 1024;
const COUNTERS = ROWS.length * WIDTH;

/**
 * A value that is frequent in the table is as frequent in some batch, which then names it. The margin covers what the
 * counters overestimate, so the values that end up listed don't depend on the batches.
 */
const NAMED_SHARE = FREQUENT_SHARE * 0.75;
/** A list of this many hashes is about as large as a sketch. */
const MOST_IN_A_LIST = 1024;

/** A number as it stands in its column's vector, or else the cell's text. */
export type Cell = number | string;

/** One batch's values of one column. */
export interface BatchValues {
  /** How many are not NULL. */
  readonly count: number;
  /** Either each different hash, as `listHashes` writes them, or the registers and then the counters. */
  readonly bytes: Uint8Array;
  readonly isList: boolean;
  /** By hash: every value of a batch that has few, or else the frequent ones. */
  readonly cells: ReadonlyMap<number, Cell>;
}

/**
 * Its `bytes` lie in the arena.
 * @param hashes Their address. They are overwritten.
 * @param cellAt Without it, no value is named.
 */
export function sketchBatch(
  hashes: number,
  length: number,
  cellAt: ((row: number) => Cell) | undefined,
  arena: Arena,
): BatchValues {
  const wasm = kernels()!;
  const list = (most: number): Uint8Array | undefined =>
    withArena((scratch) => {
      const size = 2 ** Math.ceil(Math.log2(3 * most + 1));
      const slots = scratch.bytes(size * 16);
      const count = wasm.listHashes(hashes, length, most, slots.byteOffset, size - 1);
      return count < 0 ? undefined : arena.copy(slots.subarray(0, count * 16));
    });
  const cells = new Map<number, Cell>();
  const name = (listed: Uint8Array, least: number): void =>
    forEachListed(listed, (hash, count, row) => cellAt && count >= least && cells.set(hash, cellAt(row)));

  const listed = list(length <= MOST_IN_A_LIST ? length : MOST_LISTED);
  if (listed) {
    let count = 0;
    forEachListed(listed, (_, each) => {
      count += each;
    });
    name(listed, listed.length / 16 <= MOST_LISTED ? 1 : count * NAMED_SHARE);
    return { count, bytes: listed, isList: true, cells };
  }
  const bytes = arena.bytes(REGISTERS + COUNTERS * 4);
  const counters = bytes.byteOffset + REGISTERS;
  const count = wasm.sketchHashes(hashes, length, bytes.byteOffset, counters);
  if (cellAt && wasm.keepFrequentHashes(hashes, length, counters, Math.ceil(count * NAMED_SHARE)))
    name(list(MOST_LISTED) ?? list(length)!, count * NAMED_SHARE);
  return { count, bytes, isList: false, cells };
}

function forEachListed(list: Uint8Array, take: (hash: number, count: number, row: number) => unknown): void {
  const [hashes, words] = [new Float64Array(list.buffer, list.byteOffset, list.length / 8), wordsOf(list)];
  for (let at = 0; at < words.length; at += 4) take(hashes[at / 2]!, words[at + 2]!, words[at + 3]!);
}

/** Counts a column's values: exactly while few differ, and then in sketches that ignore the order of what they get. */
export class ValueSketch {
  count = 0;
  private exact: Map<number, number> | undefined = new Map();
  private registers!: Uint8Array;
  private counters!: Float64Array;
  private readonly cells = new Map<number, Cell>();

  /** @param arena Holds the sketches. */
  constructor(private readonly arena: Arena) {}

  add({ count, bytes, isList, cells }: BatchValues): void {
    this.count += count;
    if (isList) forEachListed(bytes, (hash, each) => this.addHash(hash, each));
    else {
      this.startSketches();
      withArena((scratch) => {
        const address = scratch.addressOf(bytes);
        kernels()!.mergeSketch(address, address + REGISTERS, this.registers.byteOffset, this.counters.byteOffset);
      });
    }
    for (const [hash, cell] of cells) this.cells.set(hash, cell);
    if (this.exact) return;
    // One that is frequent by the end will be named again by a later batch.
    for (const hash of this.cells.keys()) if (this.countOf(hash) < this.count * NAMED_SHARE) this.cells.delete(hash);
  }

  distinct(): number {
    if (this.exact) return this.exact.size;
    const { registers } = this;
    const empty = registers.filter((rank) => rank === 0).length;
    const raw = (0.7211 * REGISTERS ** 2) / registers.reduce((sum, rank) => sum + 2 ** -rank, 0);
    // While many registers are empty, their number says more.
    const estimate = raw < 3 * REGISTERS && empty > 0 ? REGISTERS * Math.log(REGISTERS / empty) : raw;
    return Math.min(Math.max(Math.round(estimate), MOST_LISTED + 1), this.count);
  }

  /** Every value while few differ, and otherwise at least the frequent ones. */
  counted(): { cell: Cell; count: number }[] {
    return [...this.cells].map(([hash, cell]) => ({ cell, count: this.countOf(hash) }));
  }

  private addHash(hash: number, count: number): void {
    const { exact } = this;
    if (exact) {
      if (exact.set(hash, (exact.get(hash) ?? 0) + count).size > MOST_LISTED) this.startSketches();
      return;
    }
    const register = Math.floor(hash / 2 ** 40) % REGISTERS;
    this.registers[register] = Math.max(this.registers[register]!, Math.clz32(hash) + 1);
    for (const row of ROWS) this.counters[counterOf(hash, row)]! += count;
  }

  private startSketches(): void {
    const { exact, arena } = this;
    if (exact === undefined) return;
    this.exact = undefined;
    this.registers = arena.filledBytes(REGISTERS, 0);
    this.counters = arena.filledNumbers(COUNTERS, 0);
    for (const [hash, count] of exact) this.addHash(hash, count);
  }

  private countOf(hash: number): number {
    return this.exact?.get(hash) ?? Math.min(...ROWS.map((row) => this.counters[counterOf(hash, row)]!));
  }
}

const ROW_DIVISORS = ROWS.map((row) => WIDTH ** row);

function counterOf(hash: number, row: number): number {
  return row * WIDTH + ((hash / ROW_DIVISORS[row]!) & (WIDTH - 1));
}
