import type { BlockSizes } from '../bytes/block-sizes.js';
import type { ByteSource } from '../bytes/byte-source.js';

/** Reads are this small until one is filled, so that a small file does not cost a block's memory. */
const FIRST_READ = 16_384;

/** The part of an input that has been read and not yet used. */
export class TextWindow {
  ended = false;
  private buffer: Buffer = Buffer.alloc(0);
  private start = 0;
  private end = 0;
  private readBytes = 0;
  private wasFilled = false;
  private isSmall = true;

  constructor(
    private readonly source: ByteSource,
    private readonly sizes: BlockSizes,
  ) {}

  /** Valid until the next `fill`. */
  get bytes(): Buffer {
    return this.buffer.subarray(this.start, this.end);
  }

  /** Reads once. A long record doubles the amount asked for, so that it is not searched over and over. */
  async fill(): Promise<void> {
    const { bytes } = this;
    this.readBytes = this.sizes.ofStream(this.readBytes, this.wasFilled);
    const capacity =
      bytes.length + Math.max(this.isSmall ? Math.min(FIRST_READ, this.readBytes) : this.readBytes, bytes.length);
    const isFull = capacity > this.buffer.length;
    if (isFull) this.buffer = Buffer.allocUnsafeSlow(Math.ceil(capacity * 1.25));
    if (isFull || this.start > 0) bytes.copy(this.buffer);
    this.start = 0;
    this.end = bytes.length;
    const count = await this.source.read(this.buffer.subarray(0, capacity), this.end);
    this.end += count;
    this.ended = count === 0;
    this.wasFilled = !this.isSmall && this.end === capacity;
    this.isSmall &&= this.end < capacity;
  }

  drop(count: number): void {
    this.start += count;
  }
}
