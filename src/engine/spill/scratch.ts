import { ScratchFile } from '../../formats/bytes/scratch-file.js';
import { Arena } from '../../wasm/arena.js';
import type { Budget } from './chunk-store.js';
import { ChunkStore, newBudget, spend } from './chunk-store.js';

/** State that can move to disk. */
export interface Spillable {
  /** The memory that it takes. `spill` frees as much of it as it can. */
  readonly heldBytes: number;
  spill(): void;
}

/**
 * The share of the allowance for chunks that are kept until the end. The rest is for state that can be spilled, and for
 * resolving keys.
 */
const LASTING_SHARE = 0.75;

/** A run's memory allowance for keyed state, and the disk that takes what does not fit. */
export class Scratch {
  /** Pages that logs have spilled, for any log to fill again. */
  readonly sparePages: Int32Array[] = [];
  private readonly holders = new Set<Spillable>();
  private readonly files = new Set<ScratchFile>();

  private reserved = 0;

  private readonly arenas: Arena[] = [];
  readonly budget: Budget;
  /** This thread's chunks. */
  readonly chunks: ChunkStore;

  /**
   * @param isShared Its chunks lie in memory that other threads can read, and that the garbage collector does not count.
   * @param chunkShare A run that looks keys up as they come gives less to chunks, which cost little on disk.
   */
  constructor(
    readonly allowance: number,
    isShared = false,
    chunkShare = LASTING_SHARE,
  ) {
    this.budget = newBudget(allowance * chunkShare, isShared);
    this.chunks = new ChunkStore(this.budget);
  }

  /** Sets memory aside for the rest of the run, unless that would take more than half of the allowance. */
  reserve(bytes: number): boolean {
    const lasting = { ...this.budget, limit: this.allowance * LASTING_SHARE };
    if (this.reserved + bytes > this.allowance / 2 || !spend(lasting, Math.ceil(bytes))) return false;
    this.reserved += bytes;
    return true;
  }

  track(holder: Spillable): void {
    this.holders.add(holder);
  }

  untrack(holder: Spillable): void {
    this.holders.delete(holder);
  }

  /** Spills the largest holders until the rest fit, with `headroom` to spare. The engine calls it after each batch. */
  rebalance(headroom = 0): void {
    let held = Number(this.budget.spent[0]) + headroom;
    for (const holder of this.holders) held += holder.heldBytes;
    if (held <= this.allowance) return;
    for (const holder of [...this.holders].sort((a, b) => b.heldBytes - a.heldBytes)) {
      if (held <= this.allowance || holder.heldBytes === 0) return;
      held -= holder.heldBytes;
      holder.spill();
      held += holder.heldBytes;
    }
  }

  createFile(): ScratchFile {
    const file: ScratchFile = new ScratchFile(() => this.files.delete(file));
    this.files.add(file);
    return file;
  }

  /** An arena that is freed with the run, if not before. */
  createArena(): Arena {
    this.arenas.push(new Arena());
    return this.arenas.at(-1)!;
  }

  release(): void {
    this.chunks.release();
    for (const arena of this.arenas) arena.release();
    for (const file of this.files) file.close();
    this.holders.clear();
    this.sparePages.length = 0;
  }
}
