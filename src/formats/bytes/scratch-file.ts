import { closeSync, mkdtempSync, openSync, readSync, rmSync, writeSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { messageOf, RowgateError } from '../../data/errors.js';
import { copyBytes } from '../../wasm/arena.js';

/** A fault of the disk that takes the scratch files, and of no input. */
export class SpillError extends RowgateError {
  override readonly code = 'ENVIRONMENT_FAILED';
}

/** Bytes that any thread can read: in memory, or in a scratch file. */
export type Chunk = Uint8Array | { readonly descriptor: number; readonly offset: number; readonly length: number };

/** Fills `into` from the chunk's bytes at `start`. */
export function readChunk(chunk: Chunk, into: Uint8Array, start: number): Uint8Array {
  if (chunk instanceof Uint8Array) return copyBytes(chunk.subarray(start, start + into.length), into);
  readFully(chunk.descriptor, into, chunk.offset + start, into.length);
  return into;
}

/** A file that has no name, so that the system reclaims it however the process ends. */
export class ScratchFile {
  readonly descriptor: number;
  size = 0;
  private open = true;

  constructor(private readonly onClose?: () => void) {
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
    this.write(data, start);
    return start;
  }

  /** Any gap that it leaves reads as zeros. */
  write(data: NodeJS.ArrayBufferView, offset: number): void {
    explained(() => {
      for (let done = 0; done < data.byteLength; ) {
        done += writeSync(this.descriptor, data, done, data.byteLength - done, offset + done);
      }
    });
    this.size = Math.max(this.size, offset + data.byteLength);
  }

  read(into: NodeJS.ArrayBufferView, offset: number, length = into.byteLength): void {
    readFully(this.descriptor, into, offset, length);
  }

  close(): void {
    if (!this.open) return;
    this.open = false;
    closeSync(this.descriptor);
    this.onClose?.();
  }
}

export function readFully(descriptor: number, into: NodeJS.ArrayBufferView, offset: number, length: number): void {
  for (let done = 0; done < length; ) {
    const count = readSync(descriptor, into, done, length - done, offset + done);
    if (count === 0) throw new SpillError(`A spill file in ${tmpdir()} ended early. Check that disk, and run again.`);
    done += count;
  }
}

function explained<T>(action: () => T): T {
  try {
    return action();
  } catch (error) {
    throw new SpillError(
      `Can't spill to ${tmpdir()}: ${messageOf(error)}. Free some space, point TMPDIR at another disk, or raise --max-memory.`,
    );
  }
}
