import type { Chunk } from '../../formats/bytes/scratch-file.js';
import { ScratchFile } from '../../formats/bytes/scratch-file.js';
import { copyBytes } from '../../wasm/arena.js';

const FIRST_SLAB_BYTES = 2 ** 14;
const SLAB_BYTES = 2 ** 22;

/**
 * Keeps what one thread finds until the run ends: in memory while the run's budget lasts, and after that on disk.
 * Nothing is moved later, so the other threads can read each chunk where it is.
 */
export class ChunkStore {
  private slab: Uint8Array = new Uint8Array(0);
  private used = 0;
  private file: ScratchFile | undefined;

  constructor(private readonly budget: Budget) {}

  keep(bytes: Uint8Array): Chunk {
    const { length } = bytes;
    if (!spend(this.budget, length)) {
      this.file ??= new ScratchFile();
      return { descriptor: this.file.descriptor, offset: this.file.append(bytes), length };
    }
    if (this.used + length > this.slab.length) {
      const size = Math.max(length, FIRST_SLAB_BYTES, Math.min(SLAB_BYTES, this.slab.length * 4));
      this.slab = new Uint8Array(this.budget.isShared ? new SharedArrayBuffer(size) : new ArrayBuffer(size));
      this.used = 0;
    }
    const chunk = copyBytes(bytes, this.slab.subarray(this.used, this.used + length));
    this.used += Math.ceil(length / 8) * 8;
    return chunk;
  }

  release(): void {
    this.file?.close();
    this.slab = new Uint8Array(0);
  }
}

/** The memory that a run's threads share for data that is kept until the run ends. */
export interface Budget {
  readonly limit: number;
  /** A single shared counter of bytes. */
  readonly spent: BigInt64Array;
  readonly isShared: boolean;
}

export function newBudget(limit: number, isShared: boolean): Budget {
  return { limit, isShared, spent: new BigInt64Array(isShared ? new SharedArrayBuffer(8) : new ArrayBuffer(8)) };
}

/** Takes bytes from the budget. Returns false, and takes none, if not enough are left. */
export function spend({ limit, spent }: Budget, bytes: number): boolean {
  if (Number(Atomics.load(spent, 0)) + bytes > limit) return false;
  Atomics.add(spent, 0, BigInt(bytes));
  return true;
}
