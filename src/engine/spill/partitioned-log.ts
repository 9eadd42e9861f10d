import type { ScratchFile } from '../../formats/bytes/scratch-file.js';
import { reusableWords } from '../kernels/kernel.js';
import type { Scratch, Spillable } from './scratch.js';

const FIRST_PAGE_WORDS = 64;
const PAGE_WORDS = 4096;
const EXTENT_WORDS = 1 << 18;
const NO_PAGE = new Int32Array(0);

/** Entries of 32-bit words, in the order added. No entry is split between pages. */
export class Partition {
  page: Int32Array = NO_PAGE;
  used = 0;
  full: { readonly page: Int32Array; readonly used: number }[] = [];
  /** Offsets in the file and lengths in words, in turn. */
  readonly extents: number[] = [];
  /** Words in full pages and on disk. */
  settled = 0;

  get words(): number {
    return this.settled + this.used;
  }
}

/** Shared by every partition that has no entry yet, since a table may have thousands of logs that stay nearly empty. */
const EMPTY = new Partition();

/** Many append-only partitions, which move to one file when memory is short. */
export class PartitionedLog implements Spillable {
  heldBytes = 0;
  readonly partitions: Partition[];
  /** Pages are used again after a spill, so that memory does not wait for the garbage collector. */
  private readonly sparePages: Int32Array[];
  private file: ScratchFile | undefined;
  private readonly buffer = reusableWords();

  constructor(
    count: number,
    private readonly scratch: Scratch,
  ) {
    this.partitions = new Array<Partition>(count).fill(EMPTY);
    this.sparePages = scratch.sparePages;
    scratch.track(this);
  }

  /** @param entries Whole entries. */
  add(index: number, entries: ArrayLike<number>): void {
    const partition = this.withSpace(index, entries.length);
    partition.page.set(entries, partition.used);
    partition.used += entries.length;
  }

  /** A shortcut past `add`, for an entry of two words. */
  addPair(index: number, first: number, second: number): void {
    const partition = this.withSpace(index, 2);
    partition.page[partition.used++] = first;
    partition.page[partition.used++] = second;
  }

  private withSpace(index: number, words: number): Partition {
    while (this.partitions.length <= index) this.partitions.push(EMPTY);
    if (this.partitions[index] === EMPTY) this.partitions[index] = new Partition();
    const partition = this.partitions[index]!;
    if (partition.used + words > partition.page.length) this.startPage(partition, words);
    return partition;
  }

  /** Starts a page that holds at least `words`. */
  private startPage(partition: Partition, words: number): void {
    if (partition.used > 0) {
      partition.full.push({ page: partition.page, used: partition.used });
      partition.settled += partition.used;
      this.heldBytes += partition.page.byteLength;
    }
    const size = Math.max(words, FIRST_PAGE_WORDS, Math.min(PAGE_WORDS, partition.page.length * 8));
    partition.page = (size === PAGE_WORDS ? this.sparePages.pop() : undefined) ?? new Int32Array(size);
    partition.used = 0;
  }

  /** Each run of whole entries is valid until the next. */
  *read(partition: Partition): Generator<Int32Array> {
    for (let place = 0; place < partition.extents.length; place += 2) {
      const length = partition.extents[place + 1]!;
      const words = this.buffer(length).subarray(0, length);
      this.file!.read(words, partition.extents[place]!);
      yield words;
    }
    for (const { page, used } of partition.full) yield page.subarray(0, used);
    yield partition.page.subarray(0, partition.used);
  }

  spill(): void {
    this.file ??= this.scratch.createFile();
    for (const partition of this.partitions) {
      let extent = -1;
      for (const { page, used } of partition.full) {
        const offset = this.file.append(page.subarray(0, used));
        if (extent < 0 || partition.extents[extent]! >= EXTENT_WORDS) extent = partition.extents.push(offset, 0) - 1;
        partition.extents[extent]! += used;
      }
      this.recycle(partition);
    }
  }

  release(): void {
    for (const partition of this.partitions.splice(0)) this.recycle(partition);
    this.scratch.untrack(this);
    this.file?.close();
  }

  private recycle(partition: Partition): void {
    for (const { page } of partition.full) {
      if (page.length === PAGE_WORDS) this.sparePages.push(page);
      this.heldBytes -= page.byteLength;
    }
    partition.full = [];
  }
}
