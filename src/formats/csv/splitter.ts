import { RowgateError } from '../../data/errors.js';
import { Arena, copyBytes } from '../../wasm/arena.js';
import type { Kernels } from '../../wasm/heap.js';
import type { BlockSizes } from '../bytes/block-sizes.js';
import type { ByteSource } from '../bytes/byte-source.js';
import { RecordWalker } from './record-walker.js';
import { CR, type CsvSpec, mostRecords, scannerOf } from './syntax.js';

const SMALLEST_READ = 65_536;

/** The scanner reads up to this many bytes past the end of its text. */
const PADDING = 128;

/** Cuts a stream's text after the header into blocks of whole records. */
export class Splitter {
  private readonly scanner: () => Kernels | undefined;
  private readonly walker: RecordWalker;
  private readonly capacity: number;
  private mostRecords: number;
  private arena = new Arena();
  /** The text that has been read, in the heap. Records are left from `start` up to `filled`. */
  private buffer: Uint8Array = new Uint8Array(0);
  private start = 0;
  private filled = 0;
  /** The records and lines of the block that was last cut. */
  private counts: Int32Array = new Int32Array(0);
  private atEnd = false;
  private blockBytes: number;
  private wasFilled = false;

  constructor(
    private readonly source: ByteSource,
    private readonly spec: CsvSpec,
    private readonly sizes: BlockSizes,
    /** The line on which the next block starts. */
    public line: number,
  ) {
    this.blockBytes = sizes.usual;
    this.scanner = scannerOf(spec);
    this.walker = new RecordWalker(spec.syntax);
    this.capacity = this.mostRecords = mostRecords(spec);
  }

  limitRecords(records: number): void {
    this.mostRecords = Math.min(this.capacity, records);
  }

  async *blocks(): AsyncGenerator<Uint8Array> {
    try {
      while (!this.atEnd) {
        await this.fill();
        for (let end = this.cut(); end > this.start; end = this.cut()) {
          const block = this.buffer.subarray(this.start, end);
          this.line += this.counts[1]!;
          this.start = end;
          yield block;
        }
      }
    } finally {
      this.arena.release();
    }
  }

  /** Moves the unfinished record to the front and reads on. The buffer doubles while that record goes on. */
  private async fill(): Promise<void> {
    const kept = this.buffer.subarray(this.start, this.filled);
    this.blockBytes = this.sizes.ofStream(this.blockBytes, this.wasFilled);
    const size = Math.max(
      this.blockBytes,
      SMALLEST_READ,
      Math.min(kept.length * 2, this.spec.recordBytes + SMALLEST_READ),
    );
    if (size + PADDING <= this.buffer.length) this.buffer.copyWithin(0, this.start, this.filled);
    else {
      const arena = new Arena();
      this.buffer = copyBytes(kept, arena.bytes(2 ** Math.ceil(Math.log2(size)) + PADDING));
      this.counts = arena.words(2);
      this.arena.release();
      this.arena = arena;
    }
    const count = await this.source.read(this.buffer.subarray(0, size), kept.length);
    this.start = 0;
    this.filled = kept.length + count;
    this.atEnd = count === 0;
    this.wasFilled = this.filled === size;
    this.buffer[this.filled] = 0;
  }

  /** Where the next block ends: at its start, if there is no whole record yet. */
  private cut(): number {
    const { walker, start, buffer, counts } = this;
    const { recordBytes } = this.spec;
    const scanner = this.spec.syntax.sheet ? undefined : this.scanner();
    const base = buffer.byteOffset;
    // A CR may be half a line end.
    const limit = !this.atEnd && buffer[this.filled - 1] === CR ? this.filled - 1 : this.filled;
    const target = Math.min(limit, start + this.blockBytes);
    counts.fill(0);
    let at = start;
    while (at < target) {
      // A record that ends within this reach is not too long.
      const reach = Math.min(target, at + recordBytes);
      if (scanner) at = scanner.skim(base + at, base + reach, this.mostRecords, counts.byteOffset) - base;
      if (at === target || counts[0] === this.mostRecords) break;
      walker.walk(buffer, at, limit);
      if (walker.textEnd - at > recordBytes) {
        if (at > start) break;
        throw recordTooLong(this.source.name, this.line, recordBytes);
      }
      if (!walker.isTerminated && !this.atEnd) break;
      at = walker.end;
      counts[0]!++;
      counts[1]! += walker.lines;
    }
    return at;
  }
}

export function recordTooLong(name: string, line: number, limit: number): RowgateError {
  return new RowgateError(
    `${name}, line ${line}: the record is longer than the limit of ${limit} bytes. ` +
      'Look there for a quote that is never closed, or raise --max-record-size.',
    { code: 'INPUT_TOO_LARGE', file: name, line },
  );
}
