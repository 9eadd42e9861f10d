// Spans are the starts and ends of a column's cells. A negative start is a cell with no text.

/** Stores at `out` the least start and the greatest end of the cells that have text, and their total size as a double. */
export function measureSpans(starts: u32, ends: u32, length: u32, out: u32): void {
  let least: u32 = u32.MAX_VALUE;
  let most = 0;
  let total: i64 = 0;
  for (let at: u32 = 0; at < length << 2; at += 4) {
    const start = load<i32>(starts + at);
    if (start < 0) continue;
    const end = load<i32>(ends + at);
    least = min(least, u32(start));
    most = max(most, end);
    total += max(end - start, 0);
  }
  store<u32>(out, min(least, u32(most)));
  store<i32>(out, most, 4);
  store<f64>(out, f64(total), 8);
}

/** Moves starts or ends back by `distance`. */
export function shiftPositions(positions: u32, length: u32, distance: i32): void {
  for (const last = positions + (length << 2); positions < last; positions += 4) {
    const position = load<i32>(positions);
    if (position >= 0) store<i32>(positions, position - distance);
  }
}

/** Copies the words of the listed `rows`, or of the first rows if that is 0, from words that lie `step` bytes apart. */
export function gatherWords(words: u32, step: u32, rows: u32, length: u32, out: u32): void {
  for (let place: u32 = 0; place < length; place++) {
    const row = rows ? load<u32>(rows + (place << 2)) : place;
    store<u32>(out + (place << 2), load<u32>(words + row * step));
  }
}

/** Flags each cell that has the same text as the one before it. */
export function findRepeatedCells(bytes: u32, starts: u32, ends: u32, length: u32, out: u32): void {
  let previous = -1;
  let previousSize = -1;
  for (let row: u32 = 0; row < length; row++) {
    const start = load<i32>(starts + (row << 2));
    const size = start < 0 ? -1 : load<i32>(ends + (row << 2)) - start;
    let isSame = size >= 0 && size === previousSize;
    for (let at = 0; isSame && at < size; at++) isSame = load<u8>(bytes + start + at) === load<u8>(bytes + previous + at);
    store<u8>(out + row, u8(isSame));
    previous = start;
    previousSize = size;
  }
}

export function countUp(length: u32, out: u32): void {
  for (let place: u32 = 0; place < length; place++) store<u32>(out + (place << 2), place);
}

export function fillWords(value: i32, length: u32, out: u32): void {
  for (let at: u32 = 0; at < length << 2; at += 16) v128.store(out + at, i32x4.splat(value));
}
