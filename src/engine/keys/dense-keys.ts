import { kernels } from '../../wasm/heap.js';
import type { Records } from '../records/records.js';
import type { NumberVector } from '../records/typed-column.js';
import { numberIn } from './key-encoder.js';
import type { KeyTable } from './key-table.js';

const MOST_BITS_PER_KEY = 64;
const MOST_BITS = 2 ** 30;

/** Whole-number keys that lie close together, as most ids do, at one bit each. Unlike a hash table, it stays in cache. */
export interface DenseKeys {
  readonly least: number;
  readonly bits: Int32Array;
}

export function denseKeysOf(table: KeyTable): DenseKeys | undefined {
  const eachWhole = (visit: (key: number) => void): void =>
    table.forEach((entry) => {
      const key = numberIn(table.arena, entry);
      if (Number.isSafeInteger(key)) visit(key);
    });
  const range = Float64Array.of(Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY);
  eachWhole((key) => {
    range[0] = Math.min(range[0]!, key);
    range[1] = Math.max(range[1]!, key);
  });
  const least = range[0]!;
  const span = range[1]! - least + 1;
  if (!(span > 0 && span <= Math.min(MOST_BITS, table.size * MOST_BITS_PER_KEY))) return undefined;
  const bits = new Int32Array(new SharedArrayBuffer(Math.ceil(span / 32) * 4));
  eachWhole((key) => {
    bits[(key - least) >> 5]! |= 1 << (key - least);
  });
  return { least, bits };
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
