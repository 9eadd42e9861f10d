import type { SchemaElement } from 'hyparquet';
import { alpDecode } from 'hyparquet/src/alp.js';
import { deltaBinaryUnpack, deltaByteArray, deltaLengthByteArray } from 'hyparquet/src/delta.js';
import type { Spans } from '../../data/batch.js';
import { viewOf } from '../../wasm/arena.js';
import { bufferOf, fixedSpans, offsetSpans, requireBytes } from '../columnar/byte-values.js';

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

export function readStored(page: Uint8Array, encoding: string, count: number, element: SchemaElement): Stored {
  const width = widthOf(element);
  const reader = { view: viewOf(page), offset: 0 };
  const fixed = (bytes: Uint8Array): Stored => ({ count, bytes, spans: () => fixedSpans(bytes, width, count) });
  if (encoding === 'PLAIN' || count === 0) {
    return element.type === 'BYTE_ARRAY'
      ? { count, bytes: page, spans: () => prefixedSpans(page, count) }
      : fixed(page);
  }
  if (encoding === 'BYTE_STREAM_SPLIT') return fixed(interleave(page, width, count));
  if (encoding === 'ALP') return fixed(bufferOf(alpDecode(reader, count, element.type!) as Float64Array));
  if (encoding === 'DELTA_BINARY_PACKED') {
    const integers = width === 4 ? new Int32Array(count) : new BigInt64Array(count);
    deltaBinaryUnpack(reader, count, integers);
    return fixed(bufferOf(integers));
  }
  if (encoding !== 'DELTA_BYTE_ARRAY' && encoding !== 'DELTA_LENGTH_BYTE_ARRAY') {
    throw new Error(`the encoding ${encoding} is not supported`);
  }
  const parts: Uint8Array[] = new Array(count);
  (encoding === 'DELTA_BYTE_ARRAY' ? deltaByteArray : deltaLengthByteArray)(reader, count, parts);
  const offsets = new Int32Array(count + 1);
  for (let index = 0; index < count; index++) offsets[index + 1] = offsets[index]! + parts[index]!.length;
  const bytes = Buffer.concat(parts);
  return { count, bytes, spans: () => offsetSpans(bytes, offsets) };
}

/** Each value follows its length. */
function prefixedSpans(bytes: Uint8Array, count: number): Spans {
  requireBytes(bytes, count * 4);
  const view = viewOf(bytes);
  const starts = new Int32Array(count);
  const ends = new Int32Array(count);
  let at = 0;
  for (let index = 0; index < count; index++) {
    starts[index] = at + 4;
    at += 4 + view.getUint32(at, true);
    ends[index] = at;
  }
  return { bytes: requireBytes(bytes, at), starts, ends };
}

function interleave(streams: Uint8Array, width: number, count: number): Uint8Array {
  const bytes = new Uint8Array(requireBytes(streams, width * count).length);
  for (let byte = 0; byte < width; byte++) {
    for (let index = 0; index < count; index++) bytes[index * width + byte] = streams[byte * count + index]!;
  }
  return bytes;
}
