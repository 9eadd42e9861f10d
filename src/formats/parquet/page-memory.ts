import { Arena, copyBytes, copyOut, withArena, wordsOf } from '../../wasm/arena.js';
import { heap, kernels } from '../../wasm/heap.js';
import { countUp } from '../../wasm/spans.js';
import { bufferOf } from '../columnar/byte-values.js';
import { everyIndex } from '../columnar/values.js';

/** The heap is limited, and a page of each column of a wide table may not fit. Those beyond this lie outside it. */
const MOST_HEAP_BYTES = 2 ** 29;
/** An arena takes this much of the heap, however little it holds. */
const LEAST_ARENA_BYTES = 2 ** 18;

/** What an entry takes besides its value: its pick. */
export const ENTRY_BYTES = 4;
/** What one thread's pages should take in all. A page beyond its column's share is read in slices. */
const GROUP_BYTES = 2 ** 25;
/** Reading in slices takes about this much itself, so it is no use for smaller pages, or for a very wide table. */
const LEAST_SLICED_BYTES = 2 ** 19;
const MOST_SLICED_COLUMNS = 512;

/** The memory of the pages of one row group. */
export class GroupMemory {
  heapBytesLeft = kernels() ? MOST_HEAP_BYTES : 0;
  /** The largest page that is decoded whole, counting its picks. */
  readonly pageBytes: number;
  private readonly held: { release(): void }[] = [];
  private indexes: Int32Array = new Int32Array(0);

  /** @param size Of all the columns' pages, decoded. Whole pages are quicker, so a group that fits is never sliced. */
  constructor(columns: number, size: number) {
    const canSlice = kernels() && columns <= MOST_SLICED_COLUMNS && size > GROUP_BYTES;
    this.pageBytes = canSlice ? Math.max(GROUP_BYTES / columns, LEAST_SLICED_BYTES) : Number.POSITIVE_INFINITY;
  }

  forPage(): PageMemory {
    return this.hold(new PageMemory(this));
  }

  arena(): Arena {
    return this.hold(new Arena());
  }

  /** The picks of a page with no NULL and no dictionary. The columns share them. */
  everyIndex(length: number): Int32Array {
    if (this.indexes.length < length) {
      const rounded = 2 ** Math.ceil(Math.log2(length));
      this.indexes = kernels() ? countUp(rounded, this.arena()) : everyIndex(rounded);
    }
    return this.indexes.subarray(0, length);
  }

  release(): void {
    for (const memory of this.held) memory.release();
  }

  private hold<T extends { release(): void }>(memory: T): T {
    this.held.push(memory);
    return memory;
  }
}

/** The arrays of one page. Without a group they lie outside the heap, and outlast `release`. */
export class PageMemory {
  private readonly arena = new Arena();
  private taken = 0;

  constructor(private readonly group?: GroupMemory) {}

  bytes(length: number): Uint8Array {
    if (!(Number.isInteger(length) && length >= 0)) throw new Error('a size is invalid');
    const needed = length + (this.taken === 0 ? LEAST_ARENA_BYTES : 0);
    if (!this.group || needed > this.group.heapBytesLeft) return new Uint8Array(length);
    this.group.heapBytesLeft -= needed;
    this.taken += needed;
    return this.arena.bytes(length);
  }

  words(length: number): Int32Array {
    return wordsOf(this.bytes(length * 4));
  }

  /** Moves bytes to the heap, if it has space. */
  keep(bytes: Uint8Array): Uint8Array {
    return this.group?.heapBytesLeft ? copyBytes(bytes, this.bytes(bytes.length)) : bytes;
  }

  /** Bytes that are valid until the next slice of the page, made to last as long as this memory's arrays do. */
  outlast(bytes: Uint8Array): Uint8Array {
    return this.group ? bytes : copyOut(bytes);
  }

  release(): void {
    if (this.group) this.group.heapBytesLeft += this.taken;
    this.taken = 0;
    this.arena.release();
  }
}

/** Runs a kernel that reads one array and fills another, wherever the two lie. */
export function runKernel<Result>(
  input: ArrayBufferView | undefined,
  output: ArrayBufferView,
  kernel: (start: number, end: number, out: number, arena: Arena) => Result,
): Result {
  return withArena((arena) => {
    const start = arena.addressOf(input);
    const placed = heap().holds(output) ? output : arena.bytes(output.byteLength);
    const result = kernel(start, start + (input?.byteLength ?? 0), placed.byteOffset, arena);
    if (placed !== output) copyBytes(placed, bufferOf(output));
    return result;
  });
}
