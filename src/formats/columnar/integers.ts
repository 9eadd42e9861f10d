import type { Numbers, Spans } from '../../data/batch.js';
import type { Layout, PackedValues } from '../../data/packed-column.js';
import { type Arena, viewOf } from '../../wasm/arena.js';
import { kernels } from '../../wasm/heap.js';
import { addressesOf, placeSpans } from '../../wasm/spans.js';
import { bufferOf, requireBytes } from './byte-values.js';
import { packBigInts, packPicked } from './pack-values.js';
import { addressOfPicked, pickSpans } from './values.js';

/** Stored integers of any width. */
export interface Integers {
  exact(index: number): bigint;
  /** Has a kernel write the picked ones at an address, with 64 bits each. */
  writeLongs(picks: Int32Array, out: number, arena: Arena): void;
  /** Where they are signed and of one width. */
  readonly packed?: (PackedValues & Layout) | undefined;
}

const WIDTHS = [1, 2, 4, 8, 16, 32];
/** As in wasm/assembly/columnar.ts. */
const LAYOUTS = { unsigned: 0, signed: 1, bigEndian: 2, julian: 3 };
const JULIAN_DAY_OF_1970 = 2_440_588;
const NANOS_PER_DAY = 86_400_000_000_000n;
/** Besides its places: a sign, 19 digits and a point. */
const LONGEST_LONG = 21;

export function littleEndianIntegers(bytes: Uint8Array, width: number, signed: boolean, count: number): Integers {
  if (!WIDTHS.includes(width)) throw new Error('an integer has an impossible width');
  const view = viewOf(requireBytes(bytes, width * count));
  return {
    exact(index) {
      if (width < 8) return BigInt(narrowAt(view, index * width, width, signed));
      let value = 0n;
      for (let at = width - 8; at >= 0; at -= 8) value = (value << 64n) | view.getBigUint64(index * width + at, true);
      return signed ? BigInt.asIntN(width * 8, value) : value;
    },
    writeLongs: longWriter(view, width, signed ? LAYOUTS.signed : LAYOUTS.unsigned),
    packed: signed ? { bytes, width } : undefined,
  };
}

/** An integer of 1, 2 or 4 bytes. */
export function narrowAt(view: DataView, at: number, width: number, signed: boolean): number {
  if (width === 4) return signed ? view.getInt32(at, true) : view.getUint32(at, true);
  if (width === 2) return signed ? view.getInt16(at, true) : view.getUint16(at, true);
  return signed ? view.getInt8(at) : view.getUint8(at);
}

/** Two's complement, most significant byte first. */
export function bigEndianIntegers(bytes: Uint8Array, width: number, count: number): Integers {
  if (!(width >= 0)) throw new Error('an integer has an impossible width');
  const buffer = bufferOf(requireBytes(bytes, width * count));
  return {
    exact: (index) => bigEndianAt(buffer, index * width, (index + 1) * width),
    writeLongs: longWriter(buffer, width, LAYOUTS.bigEndian),
    packed: { bytes, width, isBigEndian: true },
  };
}

/** The same, each with a width of its own. */
export function variableIntegers(spans: Spans): Integers {
  const buffer = bufferOf(spans.bytes);
  return {
    exact: (index) => bigEndianAt(buffer, spans.starts[index]!, spans.ends[index]!),
    writeLongs(picks, out, arena) {
      const picked = placeSpans(pickSpans(spans, picks, arena), picks.length, arena);
      kernels()!.longsOfSpans(...addressesOf(picked), picks.length, out);
    },
  };
}

function bigEndianAt(buffer: Buffer, start: number, end: number): bigint {
  return BigInt.asIntN((end - start) * 8, BigInt(`0x0${buffer.toString('hex', start, end)}`));
}

/** Nanoseconds since 1970 from Parquet's INT96, which is the nanoseconds since midnight and then the Julian day. */
export function julianNanos(bytes: Uint8Array, count: number): Integers {
  const view = viewOf(requireBytes(bytes, count * 12));
  return {
    exact: (index) =>
      BigInt(view.getInt32(index * 12 + 8, true) - JULIAN_DAY_OF_1970) * NANOS_PER_DAY +
      view.getBigInt64(index * 12, true),
    writeLongs: longWriter(view, 12, LAYOUTS.julian),
  };
}

function longWriter(values: ArrayBufferView, width: number, layout: number): Integers['writeLongs'] {
  return (picks, out, arena) => {
    const address = addressOfPicked(values, width, picks, arena);
    kernels()!.pickLongs(address, width, layout, picks.byteOffset, picks.length, out);
  };
}

/** What integers are multiplied or divided by. */
export interface Scaling {
  readonly factor?: number;
  /** An integer that leaves a remainder is `UNUSUAL`. It must fit 64 bits. */
  readonly evenDivisor?: number;
  /** The quotient is the nearest double. */
  readonly divisor?: number;
}

export function integerNumbers(integers: Integers, picks: Int32Array, scaling: Scaling, arena: Arena): Numbers {
  const { factor = 1, evenDivisor, divisor = 1 } = scaling;
  const values = arena.numbers(picks.length);
  integers.writeLongs(picks, values.byteOffset, arena);
  if (evenDivisor) kernels()!.divideLongs(values.byteOffset, picks.length, evenDivisor);
  return { values, unusualCount: kernels()!.longsToNumbers(values.byteOffset, picks.length, factor, divisor) };
}

/** The picked integers, scaled, in a layout. Undefined if one of them can't be held exactly. */
export function packIntegers(
  integers: Integers,
  picks: Int32Array,
  { factor = 1, evenDivisor = 1 }: Scaling,
  layout: Layout,
  arena: Arena,
): PackedValues | undefined {
  const [{ packed }, { width, isBigEndian = false }, { length }] = [integers, layout, picks];
  if (factor === evenDivisor && packed?.width === width && (packed.isBigEndian ?? false) === isBigEndian)
    return packPicked(packed, width, picks, arena);
  const [wasm, longs, bytes] = [kernels()!, arena.allocate(length * 8), arena.bytes(length * width)];
  integers.writeLongs(picks, longs, arena);
  if (evenDivisor !== 1) wasm.divideLongs(longs, length, evenDivisor);
  if (wasm.packLongs(longs, length, factor, width, Number(isBigEndian), bytes.byteOffset)) return { bytes };
  const [times, over] = [BigInt(factor), BigInt(evenDivisor)];
  const scale = (value: bigint): bigint | undefined => (value % over === 0n ? (value / over) * times : undefined);
  return packBigInts(
    Array.from(picks, (pick) => scale(integers.exact(pick))),
    layout,
  );
}

/** The text of `integer / 10^scale`. Undefined if one of them needs more than 64 bits. */
export function integerSpans(integers: Integers, picks: Int32Array, scale: number, arena: Arena): Spans | undefined {
  const { length } = picks;
  const longs = arena.allocate(length * 8);
  integers.writeLongs(picks, longs, arena);
  const spans = {
    bytes: arena.bytes(length * (LONGEST_LONG + scale)),
    starts: arena.words(length),
    ends: arena.words(length),
  };
  return kernels()!.formatLongs(longs, length, scale, ...addressesOf(spans)) ? spans : undefined;
}
