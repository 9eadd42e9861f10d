// Packs cells and line numbers for engine/spill/snapshot.ts. A size is one byte, or LONG and four more.

import { copy } from './text/write';

const LONG = 254;
const NULL_CELL = 255;

@inline
function writeSize(size: i32, out: u32): u32 {
  store<u8>(out, min(size, LONG));
  if (size < LONG) return out + 1;
  store<i32>(out, size, 1);
  return out + 5;
}

/** Writes each cell's size and bytes, and gives the end. With `selected`, a row flagged 0 is NULL. */
export function packCells(bytes: u32, starts: u32, ends: u32, length: u32, selected: u32, out: u32): u32 {
  for (let row: u32 = 0; row < length; row++) {
    const start = load<i32>(starts + (row << 2));
    const size = load<i32>(ends + (row << 2)) - start;
    if (start < 0 || (selected !== 0 && load<u8>(selected + row) === 0)) store<u8>(out++, NULL_CELL);
    else out = copy(bytes + start, size, writeSize(size, out));
  }
  return out;
}

/** Finds the addresses of the cells that `packCells` wrote at `at`, and gives their end. */
export function unpackCells(at: u32, length: u32, starts: u32, ends: u32): u32 {
  for (const last = starts + (length << 2); starts < last; starts += 4, ends += 4) {
    let size = i32(load<u8>(at++));
    let start = i32(at);
    if (size === NULL_CELL) {
      start = -1;
      size = 0;
    } else if (size === LONG) {
      size = load<i32>(at);
      at += 4;
      start += 4;
    }
    at += size;
    store<i32>(starts, start);
    store<u32>(ends, at);
  }
  return at;
}

/** Writes rising numbers as the step from each to the next, and gives the end. */
export function packSteps(numbers: u32, length: u32, out: u32): u32 {
  let previous = 0;
  for (const last = numbers + (length << 2); numbers < last; numbers += 4) {
    out = writeSize(load<i32>(numbers) - previous, out);
    previous = load<i32>(numbers);
  }
  return out;
}

export function unpackSteps(at: u32, length: u32, numbers: u32): u32 {
  let sum = 0;
  for (const last = numbers + (length << 2); numbers < last; numbers += 4) {
    let step = i32(load<u8>(at++));
    if (step === LONG) {
      step = load<i32>(at);
      at += 4;
    }
    sum += step;
    store<i32>(numbers, sum);
  }
  return at;
}
