import type { Spans } from '../../data/batch.js';
import type { Layout, PackedColumn, PackedType, PackedValues } from '../../data/packed-column.js';
import { type Arena, copyOut, viewOf, wordsOf } from '../../wasm/arena.js';
import { kernels } from '../../wasm/heap.js';
import { addressesOf, countUp, placeSpans, sizeOfSpans } from '../../wasm/spans.js';
import { addressOfPicked, offsetSpans, pickSpans, type Values, type Vector } from './values.js';

const LENGTH_BYTES = 4;
/** A dictionary with more entries than this for each row costs more than the rows' own values do. */
const MOST_ENTRIES_PER_ROW = 4;

/** Takes some rows of vectors, for a file. A dictionary is converted once, and its rows stay indexes. */
export class RowPacker {
  private readonly dictionaries = new WeakMap<Values, { readonly type: PackedType; readonly packed?: PackedValues }>();

  pack({ values, picks }: Vector, rows: Int32Array, type: PackedType, arena: Arena): PackedColumn | undefined {
    const wasm = kernels();
    if (!wasm || !values.packed) return undefined;
    const { length } = rows;
    const own = arena.words(length);
    wasm.picksOfRows(arena.addressOf(picks), arena.addressOf(rows), length, own.byteOffset);
    const isSmall = values.dictionarySize !== undefined && values.dictionarySize <= length * MOST_ENTRIES_PER_ROW;
    const dictionary = isSmall ? this.dictionaryOf(values, type, arena) : undefined;
    if (dictionary) return { ...dictionary, picks: own, isDictionary: true };
    const list = arena.words(length);
    const count = wasm.listPresent(own.byteOffset, length, list.byteOffset, own.byteOffset);
    const packed = values.packed(list.subarray(0, count), type, arena);
    return packed && { ...packed, picks: own };
  }

  /** Undefined if the type can't hold every entry, of which some may be unused. */
  private dictionaryOf(values: Values, type: PackedType, arena: Arena): PackedValues | undefined {
    if (this.dictionaries.get(values)?.type !== type) {
      const { bytes, offsets } = values.packed!(countUp(values.dictionarySize!, arena), type, arena) ?? {};
      const packed = bytes && { bytes: copyOut(bytes), offsets: offsets && wordsOf(copyOut(offsets)) };
      this.dictionaries.set(values, { type, ...(packed && { packed }) });
    }
    return this.dictionaries.get(values)!.packed;
  }
}

/**
 * The picked values, end to end. A NULL is zeros, or is empty. The picks lie in the heap.
 * @param hasLengths Values that differ in size each follow their length, as in a Parquet page.
 */
export function packPicked(
  { bytes, offsets }: PackedValues,
  width: number,
  picks: Int32Array,
  arena: Arena,
  hasLengths = false,
): PackedValues {
  if (!kernels()) return packEach({ bytes, offsets }, width, picks, hasLengths);
  if (offsets) return packSpans(offsetSpans(bytes, offsets), picks, arena, hasLengths);
  const packed = arena.bytes(picks.length * width);
  const values = addressOfPicked(bytes, width, picks, arena);
  kernels()!.packFixed(values, width, picks.byteOffset, picks.length, packed.byteOffset);
  return { bytes: packed };
}

export function packSpans(values: Spans, picks: Int32Array, arena: Arena, hasLengths = false): PackedValues {
  const { length } = picks;
  const spans = placeSpans(pickSpans(values, picks, arena), length, arena);
  const bytes = arena.bytes(sizeOfSpans(spans, length, arena) + (hasLengths ? length * LENGTH_BYTES : 0));
  const offsets = arena.words(length + 1);
  kernels()!.packSpans(...addressesOf(spans), length, Number(hasLengths), offsets.byteOffset, bytes.byteOffset);
  return { bytes, offsets };
}

/** What `packPicked` does without the kernels. */
export function packEach(values: PackedValues, width: number, picks: Int32Array, hasLengths: boolean): PackedValues {
  const pieces = Array.from(picks, (pick) => (pick < 0 ? new Uint8Array(width) : bytesAt(values, width, pick)));
  return width > 0 ? { bytes: Buffer.concat(pieces) } : joinValues(pieces, hasLengths);
}

export function bytesAt({ bytes, offsets }: PackedValues, width: number, index: number): Uint8Array {
  return bytes.subarray(offsets?.[index] ?? index * width, offsets?.[index + 1] ?? (index + 1) * width);
}

export function joinValues(values: readonly Uint8Array[], hasLengths = false): PackedValues {
  const gap = hasLengths ? LENGTH_BYTES : 0;
  const offsets = new Int32Array(values.length + 1);
  for (const [index, { length }] of values.entries()) offsets[index + 1] = offsets[index]! + gap + length;
  const bytes = Buffer.allocUnsafe(offsets.at(-1)!);
  for (const [index, value] of values.entries()) {
    if (hasLengths) bytes.writeUInt32LE(value.length, offsets[index]);
    bytes.set(value, offsets[index]! + gap);
  }
  return { bytes, offsets };
}

/** Signed integers of any width. Undefined if one of them is missing or does not fit. */
export function packBigInts(integers: readonly (bigint | undefined)[], layout: Layout): PackedValues | undefined {
  const { width, isBigEndian } = layout;
  const bytes = new Uint8Array(integers.length * width);
  const view = viewOf(bytes);
  for (const [index, value] of integers.entries()) {
    if (value === undefined || BigInt.asIntN(width * 8, value) !== value) return undefined;
    const start = index * width;
    if (width < 8) for (let at = 0; at < width; at++) bytes[start + at] = Number(value) >> (at * 8);
    else for (let at = 0; at < width; at += 8) view.setBigInt64(start + at, value >> BigInt(at * 8), true);
    if (isBigEndian) bytes.subarray(start, start + width).reverse();
  }
  return { bytes };
}

/** A bit for each row, least significant first, which is 1 if it has a value. */
export function presenceBits(picks: Int32Array): Uint8Array {
  const bits = new Uint8Array((picks.length + 7) >> 3);
  for (let row = 0; row < picks.length; row++) bits[row >> 3]! |= (~picks[row]! >>> 31) << (row & 7);
  return bits;
}

/** A bit for each row of a boolean column, least significant first. */
export function truthBits(truths: Uint8Array, picks: Int32Array): Uint8Array {
  const bits = new Uint8Array((picks.length + 7) >> 3);
  for (let row = 0; row < picks.length; row++)
    if (picks[row]! >= 0) bits[row >> 3]! |= truths[picks[row]!]! << (row & 7);
  return bits;
}

export function countNulls(picks: Int32Array): number {
  let count = 0;
  for (let row = 0; row < picks.length; row++) count += picks[row]! >>> 31;
  return count;
}
