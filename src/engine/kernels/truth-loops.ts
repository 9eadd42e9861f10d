import { reusable, TRUE } from './kernel.js';

// Most rows of a batch have the same truth, so these loops take four rows at a time. Arrays of truths are therefore
// padded to whole words, and what lies in the padding means nothing.
const EACH_BYTE = 0x01010101;

export function reusableTruths(fill = 0): (length: number) => Uint8Array {
  return reusable((length) => new Uint8Array((length + 3) & ~3).fill(fill));
}

function wordsOf(truths: Uint8Array, length: number): Int32Array {
  return new Int32Array(truths.buffer, truths.byteOffset, (length + 3) >> 2);
}

/** `table` has the outcome for each pair of truths, at `left * 4 + right`. */
export function combineTruths(
  left: Uint8Array,
  right: Uint8Array,
  table: Uint8Array,
  out: Uint8Array,
  length: number,
): void {
  const a = wordsOf(left, length);
  const b = wordsOf(right, length);
  const words = wordsOf(out, length);
  let lastPairs = -1;
  let outcome = 0;
  for (let word = 0, count = words.length; word < count; word++) {
    const pairs = (a[word]! << 2) | b[word]!;
    if (pairs !== lastPairs) {
      lastPairs = pairs;
      outcome =
        table[pairs & 15]! |
        (table[(pairs >> 8) & 15]! << 8) |
        (table[(pairs >> 16) & 15]! << 16) |
        (table[(pairs >> 24) & 15]! << 24);
    }
    words[word] = outcome;
  }
}

/** The rows whose truth is anything but TRUE. */
export function rowsNotTrue(truths: Uint8Array, length: number): number[] {
  const words = wordsOf(truths, length);
  const rows: number[] = [];
  for (let word = 0, count = words.length; word < count; word++) {
    if (words[word] === TRUE * EACH_BYTE) continue;
    for (let row = word * 4; row < word * 4 + 4 && row < length; row++) if (truths[row] !== TRUE) rows.push(row);
  }
  return rows;
}
