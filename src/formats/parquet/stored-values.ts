import type { SchemaElement } from 'hyparquet';
import { alpDecode } from 'hyparquet/src/alp.js';
import { deltaBinaryUnpack, deltaByteArray, deltaLengthByteArray } from 'hyparquet/src/delta.js';
import { readPlain } from 'hyparquet/src/plain.js';
import type { Spans } from '../../data/batch.js';
import { copyOut, viewOf, wordsOf } from '../../wasm/arena.js';
import { kernels } from '../../wasm/heap.js';
import { bufferOf, fixedSpans, requireBytes } from '../columnar/byte-values.js';
import { offsetSpans } from '../columnar/values.js';
import { type PageMemory, runKernel } from './page-memory.js';

/** A page's values in the plain layout, however they were encoded. */
export interface Stored {
  readonly count: number;
  /** Values of a fixed width, end to end. */
  readonly bytes: Uint8Array;
  spans(): Spans;
}

const WIDTHS: Readonly<Record<string, number>> = { INT32: 4, INT64: 8, INT96: 12, FLOAT: 4, DOUBLE: 8 };

export function widthOf({ type, type_length }: SchemaElement): number {
  return WIDTHS[type ?? ''] ?? type_length ?? 0;
}

export function readStored(
  page: Uint8Array,
  encoding: string,
  count: number,
  element: SchemaElement,
  memory: PageMemory,
): Stored {
  const width = widthOf(element);
  const fixed = (bytes: Uint8Array): Stored => ({ count, bytes, spans: () => fixedSpans(bytes, width, count) });
  if (encoding === 'PLAIN' || count === 0) {
    return element.type === 'BYTE_ARRAY'
      ? { count, bytes: page, spans: () => prefixedSpans(page, count, memory) }
      : fixed(page);
  }
  if (encoding === 'BYTE_STREAM_SPLIT') return fixed(interleave(page, width, count, memory));
  if (encoding === 'ALP') {
    const floats = alpDecode({ view: viewOf(copyOut(page)), offset: 0 }, count, element.type!);
    return fixed(memory.keep(bufferOf(floats as Float64Array)));
  }
  if (encoding === 'DELTA_BINARY_PACKED') {
    if (width !== 4 && width !== 8) throw new Error('an integer has an impossible width');
    return fixed(readDeltas(page, width, count, memory).integers);
  }
  if (encoding !== 'DELTA_BYTE_ARRAY' && encoding !== 'DELTA_LENGTH_BYTE_ARRAY') {
    throw new Error(`the encoding ${encoding} is not supported`);
  }
  const spans = deltaSpans(page, encoding === 'DELTA_BYTE_ARRAY', count, memory);
  return { count, bytes: spans.bytes, spans: () => spans };
}

/** Also gives the bytes that follow the integers. */
function readDeltas(
  page: Uint8Array,
  width: number,
  count: number,
  memory: PageMemory,
): Record<'integers' | 'rest', Uint8Array> {
  const [wasm, integers] = [kernels(), memory.bytes(width * count)];
  const reader = { view: viewOf(page), offset: 0 };
  if (wasm)
    reader.offset = runKernel(page, integers, (start, end, out) => wasm.decodeDeltas(start, end, width, count, out));
  else deltaBinaryUnpack(reader, count, width === 4 ? wordsOf(integers) : new BigInt64Array(integers.buffer));
  if (reader.offset < 0) throw new Error('a page has invalid deltas');
  return { integers, rest: page.subarray(reader.offset) };
}

/** The lengths come first, and then the text. With prefixes, each value begins with some bytes of the one before. */
function deltaSpans(page: Uint8Array, hasPrefixes: boolean, count: number, memory: PageMemory): Spans {
  const [wasm, offsets] = [kernels(), memory.words(count + 1)];
  if (!wasm) {
    const parts: Uint8Array[] = new Array(count);
    (hasPrefixes ? deltaByteArray : deltaLengthByteArray)({ view: viewOf(page), offset: 0 }, count, parts);
    for (let index = 0; index < count; index++) offsets[index + 1] = offsets[index]! + parts[index]!.length;
    return offsetSpans(Buffer.concat(parts), offsets);
  }
  const prefixes = hasPrefixes ? readDeltas(page, 4, count, memory) : undefined;
  const { integers: suffixes, rest: text } = readDeltas(prefixes?.rest ?? page, 4, count, memory);
  const size = runKernel(suffixes, offsets, (start, _, out, arena) =>
    wasm.sumLengths(arena.addressOf(prefixes?.integers), start, text.length, count, out),
  );
  if (size < 0) throw new Error('a page has invalid lengths');
  if (!prefixes) return offsetSpans(text.subarray(0, size), offsets);
  const bytes = memory.bytes(size);
  runKernel(text, bytes, (start, _, out, arena) =>
    wasm.joinPrefixes(arena.addressOf(prefixes.integers), arena.addressOf(suffixes), start, count, out),
  );
  return offsetSpans(bytes, offsets);
}

/** Each value follows its length. */
function prefixedSpans(bytes: Uint8Array, count: number, memory: PageMemory): Spans {
  requireBytes(bytes, count * 4);
  const both = memory.words(count * 2);
  if (count === 0) return { bytes, starts: both, ends: both };
  const found = kernels() && findPrefixed(bytes, both);
  if (found) return found;
  if (kernels()) throw new Error('a buffer is shorter than its values');
  const spans = { bytes, starts: both.subarray(0, count), ends: both.subarray(count) };
  const values = readPlain({ view: viewOf(bytes), offset: 0 }, 'BYTE_ARRAY', count, undefined) as Uint8Array[];
  for (const [index, { byteOffset, length }] of values.entries()) {
    spans.starts[index] = byteOffset - bytes.byteOffset;
    spans.ends[index] = spans.starts[index]! + length;
  }
  requireBytes(bytes, spans.ends.at(-1) ?? 0);
  return spans;
}

/** Fills `positions` with the starts and then the ends. Undefined if the bytes end before the values do. */
export function findPrefixed(bytes: Uint8Array, positions: Int32Array): Spans | undefined {
  const count = positions.length / 2;
  const isSound = runKernel(bytes, positions, (start, end, out) => kernels()!.findPrefixed(start, end, count, out));
  return isSound ? { bytes, starts: positions.subarray(0, count), ends: positions.subarray(count) } : undefined;
}

function interleave(streams: Uint8Array, width: number, count: number, memory: PageMemory): Uint8Array {
  const [wasm, bytes] = [kernels(), memory.bytes(requireBytes(streams, width * count).length)];
  if (wasm) runKernel(streams, bytes, (start, _, out) => wasm.interleave(start, width, count, out));
  else for (let at = 0; at < bytes.length; at++) bytes[at] = streams[(at % width) * count + Math.floor(at / width)]!;
  return bytes;
}
