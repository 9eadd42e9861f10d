import { copyBytes, withArena, wordsOf } from '../../wasm/arena.js';
import { kernels } from '../../wasm/heap.js';
import type { NumberVector } from '../records/number-vector.js';
import type { Records } from '../records/records.js';
import type { KeyLog } from './key-log.js';
import { allEntries } from './resolve-keys.js';

const MOST_BITS = 2 ** 28;

/** Whole-number keys that lie close together, as most ids do, at one bit each. Unlike a hash table, it stays in cache. */
export interface DenseKeys {
  readonly least: number;
  readonly bits: Int32Array;
}

/**
 * Undefined unless every key is a whole number, and they are dense. The keys must not be text.
 * @param reserve Whether so many bytes may be kept.
 */
export function denseKeysOf(log: KeyLog, reserve: (bytes: number) => boolean): DenseKeys | undefined {
  const wasm = kernels();
  if (!wasm) return undefined;
  return withArena((arena) => {
    const range = arena.placeNumbers(Float64Array.of(Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY));
    for (const { byteOffset, byteLength } of allEntries(log.chunks(), arena)) {
      if (!wasm.measureWholeKeys(byteOffset, byteOffset + byteLength, range.byteOffset)) return undefined;
    }
    const [least, span] = [range[0]!, range[1]! - range[0]! + 1];
    const size = Math.ceil(span / 32) * 4;
    if (!(span > 0 && span <= MOST_BITS && size <= log.byteLength && reserve(size))) return undefined;
    const bits = arena.filledBytes(size, 0);
    for (const { byteOffset, byteLength } of allEntries(log.chunks(), arena))
      wasm.markWholeKeys(byteOffset, byteOffset + byteLength, least, bits.byteOffset);
    return { least, bits: wordsOf(copyBytes(bits, new Uint8Array(new SharedArrayBuffer(size)))) };
  });
}

export function isAmong({ least, bits }: DenseKeys, key: number): boolean {
  const place = key - least;
  return (
    Number.isSafeInteger(key) && place >= 0 && place < bits.length * 32 && (bits[place >> 5]! & (1 << place)) !== 0
  );
}

/** Copying more bits than this into the heap, for each batch, would cost more than it saves. */
const MOST_COPIED_BYTES = 2 ** 22;

/** Of the selected rows, selects those that the bits don't show to have a parent. */
export function selectOutside(
  { least, bits }: DenseKeys,
  { values, scale }: NumberVector,
  rows: Uint8Array | undefined,
  records: Records,
): Uint8Array | undefined {
  const { length, temporary } = records;
  if (scale !== 0 || bits.byteLength > Math.min(MOST_COPIED_BYTES, length * 512)) return rows;
  const out = temporary.bytes(length);
  const [selected, placed] = [temporary.addressOf(rows), temporary.addressOf(bits)];
  kernels()!.selectOutside(values.byteOffset, selected, length, least, placed, bits.length * 32, out.byteOffset);
  return out;
}
