import { closeSync, mkdtempSync, openSync, readSync, rmSync, writeSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { messageOf, RowgateError } from '../../data/errors.js';

/** State that can move to disk. */
export interface Spillable {
  /** The memory that `spill` would free. */
  readonly heldBytes: number;
  spill(): void;
}

/** A run's memory allowance for keyed state, and the disk that takes what does not fit. */
export class Scratch {
  /** Pages that logs have spilled, for any log to fill again. */
  readonly sparePages: Int32Array[] = [];
  private readonly holders = new Set<Spillable>();
  private readonly files = new Set<ScratchFile>();

  private reserved = 0;

  constructor(readonly allowance: number) {}

  /** Sets memory aside for the rest of the run, unless that would take more than half of the allowance. */
  reserve(bytes: number): boolean {
    if (this.reserved + bytes > this.allowance / 2) return false;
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
    let held = this.reserved + headroom;
    for (const holder of this.holders) held += holder.heldBytes;
    if (held <= this.allowance) return;
    for (const holder of [...this.holders].sort((a, b) => b.heldBytes - a.heldBytes)) {
      if (held <= this.allowance || holder.heldBytes === 0) return;
      held -= holder.heldBytes;
      holder.spill();
    }
  }

  createFile(): ScratchFile {
    const file: ScratchFile = new ScratchFile(() => this.files.delete(file));
    this.files.add(file);
    return file;
  }

  release(): void {
    for (const file of this.files) file.close();
    this.holders.clear();
    this.sparePages.length = 0;
  }
}

/** A file that has no name, so that the system reclaims it however the process ends. */
export class ScratchFile {
  readonly descriptor: number;
  size = 0;
  private open = true;

  constructor(private readonly onClose: () => void) {
    this.descriptor = explained(() => {
      const directory = mkdtempSync(join(tmpdir(), 'rowgate-'));
      try {
        return openSync(join(directory, 'spill'), 'wx+', 0o600);
      } finally {
        rmSync(directory, { recursive: true, force: true });
      }
    });
  }

  /** Returns the offset at which the data starts. */
  append(data: NodeJS.ArrayBufferView): number {
    const start = this.size;
    explained(() => {
      for (let done = 0; done < data.byteLength; ) {
        done += writeSync(this.descriptor, data, done, data.byteLength - done, start + done);
      }
    });
    this.size += data.byteLength;
    return start;
  }

  read(into: NodeJS.ArrayBufferView, offset: number): void {
    readFully(this.descriptor, into, offset, into.byteLength);
  }

  close(): void {
    if (!this.open) return;
    this.open = false;
    closeSync(this.descriptor);
    this.onClose();
  }
}

export function readFully(descriptor: number, into: NodeJS.ArrayBufferView, offset: number, length: number): void {
  for (let done = 0; done < length; ) {
    const count = readSync(descriptor, into, done, length - done, offset + done);
    if (count === 0) throw new RowgateError(`A spill file in ${tmpdir()} ended early. Check that disk, and run again.`);
    done += count;
  }
}

function explained<T>(action: () => T): T {
  try {
    return action();
  } catch (error) {
    throw new RowgateError(
      `Can't spill to ${tmpdir()}: ${messageOf(error)}. Free some space, point TMPDIR at another disk, or raise --max-memory.`,
    );
  }
}
