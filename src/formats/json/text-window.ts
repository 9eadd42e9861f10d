import { MAX_BATCH_LENGTH } from '../../data/batch.js';
import { TEXT_AT } from '../../wasm/assembly/json/codes.js';
import type { ByteSource } from '../bytes/byte-source.js';
import { CR } from './characters.js';
import { createScanner } from './scanner.js';

/** The part of an input that has been read and not yet used. It lies in a scanner's memory, which counts its lines. */
export class TextWindow {
  ended = false;
  private readonly scanner = createScanner();
  private room: Buffer = Buffer.alloc(0);
  private start = 0;
  private end = 0;

  constructor(
    private readonly source: ByteSource,
    private readonly readBytes: number,
  ) {}

  /** Valid until the next `fill`. */
  get bytes(): Buffer {
    return this.room.subarray(this.start, this.end);
  }

  /** Reads once. A long record doubles the amount asked for, so that it is not searched over and over. */
  async fill(): Promise<void> {
    if (this.start > 0) this.room.copyWithin(0, this.start, this.end);
    this.end -= this.start;
    this.start = 0;
    const capacity = this.end + Math.max(this.readBytes, this.end);
    this.scanner.reserve(capacity);
    this.room = Buffer.from(this.scanner.memory.buffer, TEXT_AT, capacity + 1);
    const count = await this.source.read(this.room.subarray(0, capacity), this.end);
    this.end += count;
    this.room[this.end] = 0;
    this.ended = count === 0;
  }

  drop(count: number): void {
    this.start += count;
  }

  /** The whole lines that fit in a batch, given that none ends before `from`. A last CR may be half of a CRLF. */
  wholeLines(from: number): { length: number; lines: number } {
    const end = !this.ended && this.room[this.end - 1] === CR ? this.end - 1 : this.end;
    const base = TEXT_AT + this.start;
    const length = this.scanner.takeLines(base + from, TEXT_AT + end, MAX_BATCH_LENGTH) - base;
    const lines = this.scanner.linesTaken.value;
    return { length: lines === 0 ? 0 : length, lines };
  }
}
