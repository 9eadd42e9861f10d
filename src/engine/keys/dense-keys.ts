import type { NumberVector } from '../records/typed-column.js';
import { numberAt } from './key-encoder.js';
import { entryLength, KEY } from './key-entry.js';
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
      const key = entryLength(table.arena, entry) === KEY + 2 ? numberAt(table.arena, entry + KEY) : Number.NaN;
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

/** Flags the selected rows that the bits don't show to have a parent. */
export function rowsOutside(
  { least, bits }: DenseKeys,
  { values, scale }: NumberVector,
  rows: Uint8Array | undefined,
  out: Uint8Array,
  length: number,
): Uint8Array | undefined {
  if (scale !== 0) return rows;
  const span = bits.length * 32;
  for (let row = 0; row < length; row++) {
    const place = values[row]! - least;
    const whole = place | 0;
    // Adding it back rules out a fraction that the subtraction rounded away.
    const found =
      place >= 0 && place < span && whole + least === values[row] && (bits[whole >> 5]! & (1 << whole)) !== 0;
    out[row] = found ? 0 : rows === undefined ? 1 : rows[row]!;
  }
  return out;
}
