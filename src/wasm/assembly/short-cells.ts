import { SHORT_CELL_BYTES } from './short-cell-bytes';

/**
 * Copies the short cells of some rows side by side to `out`, points their spans there, and gives the new end. A
 * column's cells lie far apart in the text, and every kernel that read them there would wait for memory.
 */
export function copyShortCells(starts: u32, ends: u32, from: u32, to: u32, out: u32): u32 {
  for (let at = from << 2; at < to << 2; at += 4) {
    const start = load<i32>(starts + at);
    const size = load<i32>(ends + at) - start;
    if (size > SHORT_CELL_BYTES) continue;
    const isNull = start >> 31;
    copyShortCell(start & ~isNull, size, out);
    store<i32>(starts + at, out | isNull);
    out += size;
    store<i32>(ends + at, out | isNull);
  }
  return out;
}

@inline
export function copyShortCell(start: u32, size: u32, out: u32): void {
  v128.store(out, v128.load(start));
  v128.store(out, v128.load(start, 16), 16);
  if (size <= 32) return;
  v128.store(out, v128.load(start, 32), 32);
  v128.store(out, v128.load(start, 48), 48);
}
