import type { CompressionCodec } from 'hyparquet';
import { type Arena, copyBytes, withArena } from '../../wasm/arena.js';
import { kernels } from '../../wasm/heap.js';
import type { FileSection } from '../bytes/byte-source.js';
import { readSection } from '../bytes/file-ranges.js';
import { requireBytes } from '../columnar/byte-values.js';
import { type Inflater, STEP_BYTES, ZstdInflater } from '../columnar/zstd.js';
import type { Decompress } from './codecs.js';
import { PageMemory } from './page-memory.js';

/** Bytes that are read in order, of which only a stretch need be in memory. */
export interface ByteStream {
  /** How many are left. */
  readonly length: number;
  /** The next `least` bytes or more, unless fewer are left. They lie in the heap, and are valid until the next call. */
  peek(least: number): Uint8Array;
  skip(count: number): void;
}

export function take(stream: ByteStream, count: number): Uint8Array {
  const bytes = requireBytes(stream.peek(count), count);
  stream.skip(count);
  return bytes;
}

/** Where a page's bytes lie in the file, and their size once they are decompressed. */
export class StoredPage {
  private whole: Uint8Array | undefined;

  constructor(
    readonly section: FileSection,
    readonly size: number,
    readonly codec: CompressionCodec,
    private readonly decompress: Decompress,
  ) {}

  /** Fills `into` without an inflater. For that, a compressed page is decompressed whole, once. */
  read(into: Uint8Array, offset: number): void {
    const { section, size, codec } = this;
    if (codec === 'UNCOMPRESSED' && size === section.end - section.start) {
      readSection(section, into, section.start + offset);
      return;
    }
    if (!this.whole) {
      const body = Buffer.allocUnsafe(section.end - section.start);
      readSection(section, body, section.start);
      this.whole = this.decompress(body, size, codec, new PageMemory());
    }
    copyBytes(this.whole.subarray(offset, offset + into.length), into);
  }
}

/** A page's bytes from `position` up to `end`, decompressed as they are needed. */
export class PageStream implements ByteStream {
  private inflater: Inflater | undefined;
  /** Where the inflater reads next in the file. */
  private offset: number;
  /** Holds the page's bytes from `from` up to `to`. */
  private window: Uint8Array = new Uint8Array(0);
  private from = 0;
  private to = 0;

  constructor(
    private readonly page: StoredPage,
    private readonly arena: Arena,
    private position = 0,
    private readonly end = page.size,
  ) {
    this.offset = page.section.start;
    if (page.codec === 'SNAPPY') this.inflater = new SnappyInflater(arena);
    if (page.codec === 'ZSTD') this.inflater = new ZstdInflater(arena);
  }

  get length(): number {
    return this.end - this.position;
  }

  peek(least: number): Uint8Array {
    const wanted = Math.min(this.position + least, this.end);
    // Making all the space at once moves less than making it step by step.
    if (this.position <= this.to && this.to < wanted)
      this.makeSpace(Math.min(wanted + STEP_BYTES, this.page.size) - this.to);
    while (this.to < wanted) this.advance(wanted);
    return this.window.subarray(this.position - this.from, Math.min(this.to, this.end) - this.from);
  }

  skip(count: number): void {
    if (!(count >= 0 && count <= this.length)) throw new Error('a page ends before its values do');
    this.position += count;
  }

  /** Skips the next bytes, and gives a stream of its own for them. */
  split(count: number): ByteStream {
    if (count <= STEP_BYTES) return streamOf(this.arena.copy(take(this, count)));
    const stream = this.fork(count);
    this.skip(count);
    return stream;
  }

  /** A second stream from here on, which decompresses the page again. */
  fork(count = this.length): ByteStream {
    return new PageStream(this.page, this.arena, this.position, this.position + count);
  }

  private advance(wanted: number): void {
    const { inflater, page } = this;
    if (!inflater && this.to < this.position) this.from = this.to = this.position;
    const size = inflater ? Math.min(STEP_BYTES, page.size - this.to) : wanted - this.to;
    const start = this.makeSpace(size);
    const output = this.window.subarray(0, start + size);
    if (!inflater) page.read(output.subarray(start), this.to);
    this.to += inflater ? this.inflate(inflater, output, start) : size;
  }

  private inflate(inflater: Inflater, output: Uint8Array, start: number): number {
    const { section } = this.page;
    return withArena((arena) => {
      const input = arena.bytes(Math.max(Math.min(STEP_BYTES, section.end - this.offset), 0));
      readSection(section, input, this.offset);
      try {
        const { read, written } = inflater.step(input, output, start);
        this.offset += read;
        return written;
      } catch {
        // It may only have reached back further than is usual. The whole page will tell.
        this.inflater = undefined;
        return 0;
      }
    });
  }

  /** Drops what is neither unread nor history, if it must. Gives the place in the window of the next byte to come. */
  private makeSpace(size: number): number {
    const history = Math.min(this.inflater?.history ?? 0, this.page.size);
    const { window, from, to } = this;
    if (to - from + size <= window.length) return to - from;
    this.from = Math.max(Math.min(this.position, to - history), from);
    const kept = window.subarray(this.from - from, to - from);
    // With twice the space, what is kept never overlaps its new place, and is moved seldom.
    const needed = Math.max(kept.length, history) * 2 + size;
    if (needed > window.length) this.window = this.arena.bytes(Math.min(Math.ceil(needed * 1.25), this.page.size));
    copyBytes(kept, this.window);
    return kept.length;
  }
}

function streamOf(bytes: Uint8Array): ByteStream {
  let rest = bytes;
  return {
    get length(): number {
      return rest.length;
    },
    peek: () => rest,
    skip(count): void {
      rest = rest.subarray(requireBytes(rest, count).length);
    },
  };
}

/** As in wasm/assembly/parquet/snappy.ts: how far an element may reach past the place where it starts. */
const SNAPPY_REACH = 64;

class SnappyInflater implements Inflater {
  /** The format allows more, but its writers compress this much at a time. */
  readonly history = 2 ** 16;
  private readonly progress: Int32Array;
  private hasBegun = false;
  /** What is still to be copied of a long literal. */
  private literalBytes = 0;

  constructor(arena: Arena) {
    this.progress = arena.words(3);
  }

  step(input: Uint8Array, output: Uint8Array, start: number): ReturnType<Inflater['step']> {
    const space = output.length - start;
    const copied = Math.min(this.literalBytes, input.length, space);
    if (copied > 0) {
      copyBytes(input.subarray(0, copied), output.subarray(start));
      this.literalBytes -= copied;
      return { read: copied, written: copied };
    }
    // The data begins with its size.
    const at = input.byteOffset + (this.hasBegun ? 0 : input.findIndex((byte) => byte < 128) + 1);
    this.hasBegun = true;
    const before = (size: number): number => (size < STEP_BYTES ? size : size - SNAPPY_REACH);
    const [end, out, progress] = [input.byteOffset + before(input.length), output.byteOffset + start, this.progress];
    const isSound = kernels()!.continueSnappy(
      at,
      end,
      output.byteOffset,
      out,
      out + before(space),
      progress.byteOffset,
    );
    const [read, written] = [progress[0]! - input.byteOffset, progress[1]! - out];
    this.literalBytes = progress[2]! >>> 0;
    if (!isSound || read === 0 || read > input.length || written > space) throw new Error('a page is not valid Snappy');
    return { read, written };
  }
}
