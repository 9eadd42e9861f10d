import { RowgateError } from '../data/errors.js';
import { type Kernels as CompiledKernels, KERNELS_BASE64 } from './kernels.generated.js';

export type Kernels = CompiledKernels;

const PAGE_BYTES = 65_536;
const MOST_PAGES = 32_767;
/** Without WebAssembly the heap can't grow. The system lends memory only to the pages that are used. */
const PLAIN_HEAP_BYTES = 2 ** 28;
const SMALLEST_REGION_BYTES = 2 ** 17;
const MOST_SPARE_BUFFERS = 16;
/** A spare buffer is kept for a larger need if it has more than this many times the size. */
const MOST_SLACK = 4;
/** Kernels read a few bytes before an array. */
const MARGIN = 64;

/**
 * One thread's WebAssembly memory, in which batches lie while they are tested. It lends out the lowest
 * free region that fits, so that the same pages are used again. The memory is of the shared kind, since views of that stay valid when it grows.
 */
class Heap {
  /** Undefined where there is no WebAssembly with SIMD, or no address space for it. */
  readonly kernels: Kernels | undefined;
  /** The whole heap, so far. Take them anew after allocating. */
  buffer!: ArrayBufferLike;
  bytes!: Buffer;
  words!: Int32Array;
  private readonly memory: WebAssembly.Memory | undefined;
  private readonly buffers = new Set<ArrayBufferLike>();
  /** Below `top`, in order. No two touch. */
  private readonly free: Region[] = [];
  private readonly spareBuffers: ArrayBuffer[] = [];
  private top: number;

  constructor() {
    const instance = instantiate();
    this.kernels = instance?.kernels;
    this.memory = instance?.memory;
    this.top = Math.ceil(((this.kernels?.heapStart() ?? 0) + MARGIN) / 64) * 64;
    this.view(this.memory?.buffer ?? new ArrayBuffer(PLAIN_HEAP_BYTES));
  }

  /** An array in the heap has its address as its `byteOffset`. */
  holds(array: ArrayBufferView): boolean {
    const { buffer } = array;
    return buffer === this.buffer || this.buffers.has(buffer);
  }

  take(least: number): Region {
    const size = Math.max(SMALLEST_REGION_BYTES, least);
    const place = this.free.findIndex((region) => region.end - region.start >= size);
    const found = this.free[place];
    const start = found?.start ?? this.extend(size);
    if (found && found.end - start > size) this.free[place] = { start: start + size, end: found.end };
    else if (found) this.free.splice(place, 1);
    return { start, end: start + size };
  }

  giveBack({ start, end }: Region): void {
    const { free } = this;
    let place = free.findLastIndex((region) => region.start < start) + 1;
    if (free[place]?.start === end) end = free.splice(place, 1)[0]!.end;
    if (free[place - 1]?.end === start) start = free.splice(--place, 1)[0]!.start;
    if (end === this.top) this.top = start;
    else free.splice(place, 0, { start, end });
  }

  /** A buffer outside the heap, of at least this size. Fresh pages cost more than filling them does. */
  takeBuffer(size: number): ArrayBuffer {
    const { spareBuffers: spares } = this;
    const place = spares.findLastIndex(({ byteLength }) => byteLength >= size && byteLength <= size * MOST_SLACK);
    return place < 0 ? Buffer.allocUnsafeSlow(Math.ceil(size * 1.25)).buffer : spares.splice(place, 1)[0]!;
  }

  /** Nothing may read it any more. */
  giveBackBuffer(buffer: ArrayBuffer): void {
    if (this.spareBuffers.push(buffer) > MOST_SPARE_BUFFERS) this.spareBuffers.shift();
  }

  private extend(size: number): number {
    const start = this.top;
    const missing = Math.ceil((start + size - this.bytes.length) / PAGE_BYTES);
    if (missing > 0) {
      const pages = this.bytes.length / PAGE_BYTES;
      if (!this.memory || pages + missing > MOST_PAGES) throw this.exhausted();
      this.memory.grow(Math.min(Math.max(missing, pages), MOST_PAGES - pages));
      this.view(this.memory.buffer);
    }
    this.top += size;
    return start;
  }

  private view(buffer: ArrayBufferLike): void {
    this.buffers.add(buffer);
    this.buffer = buffer;
    this.bytes = Buffer.from(buffer);
    this.words = new Int32Array(buffer);
  }

  private exhausted(): RowgateError {
    const limit = this.memory
      ? 'the 2 GB that a thread can address'
      : 'the 256 MB that a thread has without WebAssembly';
    return new RowgateError(`A batch of records needs more than ${limit}. Lower --block-size or --max-record-size.`, {
      code: 'ENVIRONMENT_FAILED',
    });
  }
}

export interface Region {
  readonly start: number;
  readonly end: number;
}

function instantiate(): { kernels: Kernels; memory: WebAssembly.Memory } | undefined {
  try {
    const module = new WebAssembly.Module(Buffer.from(KERNELS_BASE64, 'base64'));
    const memory = new WebAssembly.Memory({ initial: 1, maximum: MOST_PAGES, shared: true });
    const { exports } = new WebAssembly.Instance(module, { env: { memory } });
    return { kernels: exports as unknown as Kernels, memory };
  } catch {
    return undefined;
  }
}

let loaded: Heap | undefined;

/** This thread's heap, which is loaded at its first use. */
export function heap(): Heap {
  loaded ??= new Heap();
  return loaded;
}

/** Without WebAssembly there are no kernels: the exact evaluator then decides every row, and gives the same answers. */
export function kernels(): Kernels | undefined {
  return heap().kernels;
}

/** For work that nothing but the kernels can do. */
export function requireKernels(work: string): Kernels {
  const found = kernels();
  if (found) return found;
  throw new RowgateError(
    `${work} needs WebAssembly with SIMD, which this process lacks. Run Node without --jitless, and without a limit on virtual memory (ulimit -v).`,
    { code: 'ENVIRONMENT_FAILED' },
  );
}
