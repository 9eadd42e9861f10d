import type { Spans } from '../../data/batch.js';
import { holdsAt } from './record-walker.js';
import { isSeedNull, SPACE } from './syntax.js';

const SMALL_N = 0x6e;

/** Drops what `String.prototype.trim` would. A cell that is left empty is NULL, unless it is kept. */
export function trimSpans(bytes: Buffer, { starts, ends }: Spans, isKeptEmpty: (row: number) => boolean): void {
  for (let row = 0; row < starts.length; row++) {
    let start = starts[row]!;
    let end = ends[row]!;
    while (start < end && bytes[start] === SPACE) start++;
    while (start < end && bytes[end - 1] === SPACE) end--;
    if (start < end && !(isVisibleAscii(bytes[start]!) && isVisibleAscii(bytes[end - 1]!))) {
      const rest = bytes.toString('utf8', start, end).trimStart();
      start = end - Buffer.byteLength(rest);
      end = start + Buffer.byteLength(rest.trimEnd());
    }
    const isNull = start < 0 || (start === end && !isKeptEmpty(row));
    starts[row] = isNull ? -1 : start;
    ends[row] = isNull ? -1 : end;
  }
}

export function markNulls({ bytes, starts, ends }: Spans, nullValue: Uint8Array): void {
  for (let row = 0; row < starts.length; row++) {
    const start = starts[row]!;
    const end = ends[row]!;
    if (end - start === nullValue.length && holdsAt(bytes, start, end, nullValue)) starts[row] = ends[row] = -1;
  }
}

/** A cell that is still empty here was kept by `keep_quoted_empty`, and stays. */
export function markSeedNulls(bytes: Buffer, { starts, ends }: Spans): void {
  for (let row = 0; row < starts.length; row++) {
    const start = starts[row]!;
    const end = ends[row]!;
    if (start === end || (isVisibleAscii(bytes[start]!) && (bytes[start]! | 0x20) !== SMALL_N)) continue;
    if (isSeedNull(bytes.toString('utf8', start, end))) starts[row] = ends[row] = -1;
  }
}

function isVisibleAscii(byte: number): boolean {
  return byte > SPACE && byte < 0x80;
}
