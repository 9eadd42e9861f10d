export const UUID_WORDS = 4;

const UUID_LENGTH = 36;
const DASH = 0x2d;
let pairs: Int16Array | undefined;

/** For any two bytes, the number that they spell as lower-case hexadecimal digits, or -1. */
function hexPairs(): Int16Array {
  const table = new Int16Array(1 << 16).fill(-1);
  for (let byte = 0; byte < 256; byte++) {
    const digits = byte.toString(16).padStart(2, '0');
    table[digits.charCodeAt(0) | (digits.charCodeAt(1) << 8)] = byte;
  }
  return table;
}

/** Four digits as 16 bits, or a negative number. */
function quad(table: Int16Array, view: DataView, at: number): number {
  const word = view.getInt32(at, true);
  return (table[word & 0xffff]! << 8) | table[word >>> 16]!;
}

/** Writes a UUID in its standard spelling as four words. Returns false for any other text. */
export function packUuid(view: DataView, start: number, size: number, out: Int32Array, at: number): boolean {
  if (size !== UUID_LENGTH || view.getUint8(start + 8) !== DASH || view.getUint8(start + 13) !== DASH) return false;
  if (view.getUint8(start + 18) !== DASH || view.getUint8(start + 23) !== DASH) return false;
  pairs ??= hexPairs();
  const table = pairs;
  const a = quad(table, view, start);
  const b = quad(table, view, start + 4);
  const c = quad(table, view, start + 9);
  const d = quad(table, view, start + 14);
  const e = quad(table, view, start + 19);
  const f = quad(table, view, start + 24);
  const g = quad(table, view, start + 28);
  const h = quad(table, view, start + 32);
  // Most significant digit first, as the bytes of a UUID are stored.
  out[at] = swapBytes((a << 16) | b);
  out[at + 1] = swapBytes((c << 16) | d);
  out[at + 2] = swapBytes((e << 16) | f);
  out[at + 3] = swapBytes((g << 16) | h);
  return (a | b | c | d | e | f | g | h) >= 0;
}

function swapBytes(word: number): number {
  return (word << 24) | ((word & 0xff00) << 8) | ((word >> 8) & 0xff00) | (word >>> 24);
}
