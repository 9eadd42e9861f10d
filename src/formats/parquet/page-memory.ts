import { Arena, copyBytes, withArena, wordsOf } from '../../wasm/arena.js';
import { heap, kernels } from '../../wasm/heap.js';
import { bufferOf } from '../columnar/byte-values.js';

/** The heap is limited, and a page of each column of a wide table may not fit. Those beyond this lie outside it. */
const MOST_HEAP_BYTES = 2 ** 29;
/** An arena takes this much of the heap, however little it holds. */
const LEAST_ARENA_BYTES = 2 ** 18;

/** The memory of the pages of one row group. */
export class GroupMemory {
  heapBytesLeft = kernels() ? MOST_HEAP_BYTES : 0;
  private readonly pages: PageMemory[] = [];

  forPage(): PageMemory {
    const page = new PageMemory(this);
    this.pages.push(page);
    return page;
  }

  release(): void {
    for (const page of this.pages) page.release();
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
