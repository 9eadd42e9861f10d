import type { Chunk, ScratchFile } from '../../formats/bytes/scratch-file.js';
import { copyBytes } from '../../wasm/arena.js';
import { reusableBytes } from '../kernels/kernel.js';
import type { Scratch, Spillable } from './scratch.js';

const FIRST_SLAB_BYTES = 1 << 14;
const SLAB_BYTES = 1 << 20;

/** Chunks of bytes, read back by their number. After its first spill, it keeps only one slab in memory. */
export class ByteLog implements Spillable {
  heldBytes = 0;
  /** Per chunk: a view of a slab, or where it starts in the file. */
  private readonly places: (Uint8Array | number)[] = [];
  private readonly sizes: number[] = [];
  private slabs: Uint8Array[] = [];
  private slab = new Uint8Array(0);
  private used = 0;
  private onDisk = 0;
  private file: ScratchFile | undefined;
  private readonly buffer = reusableBytes();

  constructor(private readonly scratch: Scratch) {
    scratch.track(this);
  }

  get length(): number {
    return this.sizes.length;
  }

  append(chunk: Uint8Array): void {
    if (this.used + chunk.length > this.slab.length) this.nextSlab(chunk.length);
    copyBytes(chunk, this.slab.subarray(this.used));
    this.places.push(this.slab.subarray(this.used, this.used + chunk.length));
    this.sizes.push(chunk.length);
    this.used += chunk.length;
  }

  /** Valid until the log next spills. */
  chunk(index: number): Chunk {
    const place = this.places[index]!;
    return typeof place === 'number'
      ? { descriptor: this.file!.descriptor, offset: place, length: this.sizes[index]! }
      : place;
  }

  /** The bytes are valid until the next call on this log. */
  read(index: number): Uint8Array {
    const place = this.places[index]!;
    if (typeof place !== 'number') return place;
    const bytes = this.buffer(this.sizes[index]!).subarray(0, this.sizes[index]);
    this.file!.read(bytes, place);
    return bytes;
  }

  spill(): void {
    this.file ??= this.scratch.createFile();
    let offset = this.file.size;
    for (const slab of [...this.slabs, this.slab.subarray(0, this.used)]) this.file.append(slab);
    for (; this.onDisk < this.length; this.onDisk++) {
      this.places[this.onDisk] = offset;
      offset += this.sizes[this.onDisk]!;
    }
    this.slabs = [];
    this.used = 0;
    this.heldBytes = 0;
  }

  release(): void {
    this.scratch.untrack(this);
    this.file?.close();
    this.places.length = 0;
    this.slabs = [];
  }

  private nextSlab(size: number): void {
    if (this.file) this.spill();
    else if (this.used > 0) {
      this.slabs.push(this.slab.subarray(0, this.used));
      this.heldBytes += this.slab.length;
      this.used = 0;
    }
    if (this.file && this.slab.length >= Math.max(size, SLAB_BYTES)) return;
    this.slab = new Uint8Array(Math.max(size, FIRST_SLAB_BYTES, Math.min(SLAB_BYTES, this.slab.length * 4)));
  }
}
