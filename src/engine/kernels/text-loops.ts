import { type Spans, UNUSUAL } from '../../data/batch.js';
import { viewOf } from '../../wasm/arena.js';
import { NULL, NULL_TEXT, UNSURE, UNSURE_TEXT } from './kernel.js';

const SPACE = 0x20;

/** The truth of a test on a cell that has no text. */
function truthWithoutText(start: number): number {
  return start === NULL_TEXT ? NULL : UNSURE;
}

/** Every byte starts a character, but for those of the form 10xxxxxx. */
export function countCharacters({ bytes, starts, ends }: Spans, out: Float64Array, length: number): void {
  const view = viewOf(bytes);
  for (let row = 0; row < length; row++) {
    const start = starts[row]!;
    if (start < 0) {
      out[row] = start === NULL_TEXT ? Number.NaN : UNUSUAL;
      continue;
    }
    const end = ends[row]!;
    let count = end - start;
    let at = start;
    for (; at + 4 <= end; at += 4) {
      const word = view.getInt32(at, true);
      count -= Math.imul(((word & ~(word << 1)) >>> 7) & 0x01010101, 0x01010101) >>> 24;
    }
    for (; at < end; at++) count -= +((bytes[at]! & 0xc0) === 0x80);
    out[row] = count;
  }
}

export function compareTexts(left: Spans, right: Spans, equal: number, out: Uint8Array, length: number): void {
  for (let row = 0; row < length; row++) {
    const a = left.starts[row]!;
    const b = right.starts[row]!;
    if (a < 0 || b < 0) {
      out[row] = truthWithoutText(Math.min(a, b));
      continue;
    }
    const size = left.ends[row]! - a;
    let same = size === right.ends[row]! - b;
    for (let at = 0; same && at < size; at++) same = left.bytes[a + at] === right.bytes[b + at];
    out[row] = same ? equal : equal ^ 1;
  }
}

export function trimSpaces(text: Spans, side: 'left' | 'right' | 'both', out: Spans, length: number): void {
  const { bytes } = text;
  for (let row = 0; row < length; row++) {
    let start = text.starts[row]!;
    let end = text.ends[row]!;
    if (start >= 0 && side !== 'right') while (start < end && bytes[start] === SPACE) start++;
    if (start >= 0 && side !== 'left') while (start < end && bytes[end - 1] === SPACE) end--;
    out.starts[row] = start;
    out.ends[row] = end;
  }
}

export function totalBytes({ starts, ends }: Spans, length: number): number {
  let total = 0;
  for (let row = 0; row < length; row++) if (starts[row]! >= 0) total += ends[row]! - starts[row]!;
  return total;
}

/** Flips the case of the 26 letters from `first`. Text that is not ASCII is left to the exact evaluator. */
export function changeCase({ bytes, starts, ends }: Spans, first: number, out: Spans, length: number): void {
  let used = 0;
  for (let row = 0; row < length; row++) {
    const start = starts[row]!;
    out.starts[row] = start < 0 ? start : used;
    let seen = 0;
    for (let at = start, end = start < 0 ? start : ends[row]!; at < end; at++) {
      const byte = bytes[at]!;
      seen |= byte;
      out.bytes[used++] = byte ^ (+((byte - first) >>> 0 < 26) << 5);
    }
    if (seen >= 0x80) out.starts[row] = UNSURE_TEXT;
    out.ends[row] = used;
  }
}

/** Joins the parts of each row, or with `firstOnly` takes the first that is not NULL. */
export function joinTexts(parts: readonly Spans[], firstOnly: boolean, out: Spans, length: number): void {
  let used = 0;
  for (let row = 0; row < length; row++) {
    let start = used;
    for (const { bytes, starts, ends } of parts) {
      const from = starts[row]!;
      if (from >= 0) for (let at = from, end = ends[row]!; at < end; at++) out.bytes[used++] = bytes[at]!;
      if (!firstOnly) start = from < 0 ? Math.min(start, from) : start;
      else if (from === NULL_TEXT) start = NULL_TEXT;
      else {
        start = from < 0 ? from : used - (ends[row]! - from);
        break;
      }
    }
    out.starts[row] = start;
    out.ends[row] = used;
  }
}
