// Some writers put up to 100 MB in a page. Such a page is decompressed and decoded a slice of its entries at a time.

import type { PageHeader, SchemaElement } from 'hyparquet';
import { type Arena, copyBytes, copyOut, viewOf, withArena } from '../../wasm/arena.js';
import { heap, kernels } from '../../wasm/heap.js';
import { offsetSpans } from '../columnar/values.js';
import { levelWidth, requireRuns } from './hybrid-runs.js';
import { type PageMemory, runKernel } from './page-memory.js';
import { type ByteStream, PageStream, type StoredPage, take } from './page-stream.js';
import type { SchemaNode } from './schema-nodes.js';
import { findPrefixed, readStored, type Stored, widthOf } from './stored-values.js';

/** A level that can only be 0 is left out. */
export interface Levels {
  readonly definitions: Int32Array | undefined;
  readonly repetitions: Int32Array | undefined;
}

/** A data page. Each call goes on where the last ended, and what it gives lies in the page's memory. */
export interface PageContent {
  levels(length: number): Levels;
  /** Booleans, or indexes in the dictionary, which must be below `limit`. */
  indexes(count: number, limit: number, into: Int32Array): Int32Array;
  values(count: number): Stored;
}

/** Pages in other encodings are decoded whole. */
export const SLICED_ENCODINGS = /^(PLAIN|RLE|.*_DICTIONARY|BYTE_STREAM_SPLIT|DELTA_(BINARY_PACKED|LENGTH_BYTE_ARRAY))$/;

/**
 * @param storedFrom The page's bytes between two offsets of its body. Without an end, they are its compressed part.
 * @param arena Must last as long as the page, while `memory` may be released between slices.
 */
export function slicedPage(
  header: PageHeader,
  leaf: SchemaNode,
  storedFrom: (start: number, end?: number) => StoredPage,
  arena: Arena,
  memory: PageMemory,
): PageContent {
  const { data_page_header: first, data_page_header_v2: second } = header;
  const { encoding, num_values: entries } = (first ?? second)!;
  const [repetitionBytes, definitionBytes] = [
    second?.repetition_levels_byte_length ?? 0,
    second?.definition_levels_byte_length ?? 0,
  ];
  const data = new PageStream(storedFrom(repetitionBytes + definitionBytes), arena);
  const levelReader = (
    most: number,
    start: number,
    size: number,
    how?: string,
  ): ((length: number) => Int32Array) | undefined => {
    if (most === 0) return undefined;
    const width = levelWidth(most, how);
    const stream = second
      ? new PageStream(storedFrom(start, start + size), arena)
      : data.split(viewOf(take(data, 4)).getUint32(0, true));
    const read = runReader(stream, width, arena);
    return (length) => read(length, most + 1, memory.words(length));
  };
  const repetitions = levelReader(leaf.repetition, 0, repetitionBytes, first?.repetition_level_encoding);
  const definitions = levelReader(leaf.definition, repetitionBytes, definitionBytes, first?.definition_level_encoding);
  // A page of NULLs may have no bytes at all, so these begin with the first value.
  let indexes: PageContent['indexes'] | undefined;
  let values: PageContent['values'] | undefined;
  return {
    levels: (length) => ({ repetitions: repetitions?.(length), definitions: definitions?.(length) }),
    indexes(count, limit, into): Int32Array {
      if (count === 0) return into;
      indexes ??= indexReader(data, encoding, arena);
      return indexes(count, limit, into);
    },
    values(count): Stored {
      if (count === 0) return readStored(new Uint8Array(0), 'PLAIN', 0, leaf.element, memory);
      values ??= valueReader(data, encoding, entries, leaf.element, memory);
      return values(count);
    },
  };
}

/** A run's header and a repeated value have at most this many bytes. */
const LONGEST_RUN_START = 9;

function indexReader(data: ByteStream, encoding: string, arena: Arena): PageContent['indexes'] {
  if (encoding === 'PLAIN') return runReader(data, 1, arena, data.length * 8);
  if (encoding !== 'RLE') return runReader(data, take(data, 1)[0]!, arena);
  data.skip(4);
  return runReader(data, 1, arena);
}

/** @param packedCount The stream begins with this many bit-packed values, with no header. */
function runReader(stream: ByteStream, width: number, arena: Arena, packedCount = 0): PageContent['indexes'] {
  if (width > 32) throw new Error('a bit width is out of range');
  // As in wasm/assembly/parquet/encodings.ts.
  const state = arena.placeWords([0, packedCount, 1, 0, 0]);
  return (count, limit, into) => {
    if (width === 0) return requireRuns(0, limit, into.fill(0));
    // Most runs are long, so it first tries with little more than the bit-packed size.
    const before = state.slice();
    for (const least of [(count * width) / 6 + 1024, count * LONGEST_RUN_START]) {
      const highest = runKernel(stream.peek(Math.ceil(least)), into, (start, end, out) =>
        kernels()!.continueRuns(state.byteOffset, start, end, width, count, out),
      );
      if (highest >= 0) {
        stream.skip(state[0]!);
        return requireRuns(highest, limit, into);
      }
      state.set(before);
    }
    return requireRuns(-1, limit, into);
  };
}

function valueReader(
  data: PageStream,
  encoding: string,
  entries: number,
  element: SchemaElement,
  memory: PageMemory,
): PageContent['values'] {
  const width = widthOf(element);
  const stored = (bytes: Uint8Array, count: number, how = 'PLAIN'): Stored =>
    readStored(bytes, how, count, element, memory);
  if (encoding === 'DELTA_BINARY_PACKED') {
    const deltas = new DeltaReader(data, width, entries);
    return (count) => stored(deltas.read(count, memory), count);
  }
  if (encoding === 'DELTA_LENGTH_BYTE_ARRAY') return deltaTextReader(data, entries, memory);
  if (encoding === 'BYTE_STREAM_SPLIT') {
    const size = Math.floor(data.length / width);
    const streams = Array.from({ length: width }, (_, byte) => (byte < width - 1 ? data.split(size) : data));
    return (count) => {
      const bytes = memory.bytes(count * width);
      for (const [byte, stream] of streams.entries()) copyBytes(take(stream, count), bytes.subarray(byte * count));
      return stored(bytes, count, encoding);
    };
  }
  if (encoding !== 'PLAIN') throw new Error(`the encoding ${encoding} is not supported`);
  if (element.type !== 'BYTE_ARRAY') return (count) => stored(memory.outlast(take(data, count * width)), count);
  const usualSize = data.length / entries;
  return (count) => {
    const positions = memory.words(count * 2);
    for (let least = Math.ceil(count * usualSize) + 1024; ; least *= 1.5) {
      const spans = findPrefixed(data.peek(Math.ceil(least)), positions);
      if (!spans && least < data.length) continue;
      const bytes = memory.outlast(take(data, spans?.ends.at(-1) ?? -1));
      return { count, bytes, spans: () => ({ ...spans!, bytes }) };
    }
  };
}

/** All the lengths come before the text, and only decoding them shows where they end. */
function deltaTextReader(data: PageStream, entries: number, memory: PageMemory): PageContent['values'] {
  const lengths = new DeltaReader(data.fork(), 4, entries);
  new DeltaReader(data, 4, entries).skipAll();
  return (count) => {
    const offsets = memory.words(count + 1);
    const size = runKernel(lengths.read(count, memory), offsets, (start, _, out) =>
      kernels()!.sumLengths(0, start, data.length, count, out),
    );
    if (size < 0) throw new Error('a page has invalid lengths');
    const bytes = memory.outlast(take(data, size));
    return { count, bytes, spans: () => offsetSpans(bytes, offsets) };
  };
}

const LONGEST_VARINT = 10;
const SKIPPED_AT_ONCE = 2 ** 15;

/** Decodes whole blocks of deltas, and holds the integers that have not been asked for yet. */
class DeltaReader {
  private readonly blockLength: number;
  private readonly miniblocks: number;
  private undecoded: number;
  /** The last integer that was given, and those after it. */
  private held: Uint8Array;

  constructor(
    private readonly stream: ByteStream,
    private readonly width: number,
    entries: number,
  ) {
    if (width !== 4 && width !== 8) throw new Error('an integer has an impossible width');
    this.blockLength = Number(readVarint(stream));
    this.miniblocks = Number(readVarint(stream));
    this.undecoded = Number(readVarint(stream)) - 1;
    if (this.undecoded >= entries || this.blockLength === 0) throw new Error('a page has invalid deltas');
    const first = readVarint(stream);
    this.held = new Uint8Array(width + 8);
    viewOf(this.held).setBigInt64(width, (first >> 1n) ^ -(first & 1n), true);
    this.held = this.held.subarray(0, width * 2);
  }

  read(count: number, memory: Pick<PageMemory, 'bytes'>): Uint8Array {
    const { stream, width, blockLength, miniblocks, held } = this;
    const blocks = Math.ceil(Math.max(count + 1 - held.length / width, 0) / blockLength);
    const decoded = Math.min(blocks * blockLength, this.undecoded);
    const integers = memory.bytes(held.length + decoded * width);
    const input = stream.peek(blocks * (LONGEST_VARINT + miniblocks + blockLength * 8));
    const size = runKernel(input, integers, (start, end, out) => {
      copyBytes(held, heap().bytes.subarray(out));
      return kernels()!.decodeDeltaBlocks(
        start,
        end,
        blockLength,
        miniblocks,
        width,
        decoded,
        out + held.length - width,
      );
    });
    if (size < 0 || integers.length < (count + 1) * width) throw new Error('a page has invalid deltas');
    stream.skip(size);
    this.undecoded -= decoded;
    this.held = copyOut(integers.subarray(count * width));
    return integers.subarray(width, (count + 1) * width);
  }

  skipAll(): void {
    while (this.undecoded > 0) withArena((arena) => this.read(Math.min(this.undecoded, SKIPPED_AT_ONCE), arena));
  }
}

function readVarint(stream: ByteStream): bigint {
  const bytes = take(
    stream,
    stream
      .peek(LONGEST_VARINT)
      .subarray(0, LONGEST_VARINT)
      .findIndex((byte) => byte < 128) + 1,
  );
  return bytes.reduceRight((value, byte) => (value << 7n) | BigInt(byte & 127), 0n);
}
