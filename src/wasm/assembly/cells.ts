const LONG = 254;
const NULL_CELL = 255;

/** Stores at `out` the least start and the greatest end of the cells that have text, and their total size. */
export function spanRange(starts: u32, ends: u32, length: u32, out: u32): void {
  let least: u32 = u32.MAX_VALUE;
  let most = 0;
  let total = 0;
  for (let at: u32 = 0; at < length << 2; at += 4) {
    const start = load<i32>(starts + at);
    if (start < 0) continue;
    const end = load<i32>(ends + at);
    least = min(least, u32(start));
    most = max(most, end);
    total += end - start;
  }
  store<u32>(out, min(least, u32(most)));
  store<i32>(out, most, 4);
  store<i32>(out, total, 8);
}

/** Writes each cell's size and bytes, and gives the end. With `rows`, a row flagged 0 is NULL. It overruns by 8 bytes. */
export function packCells(bytes: u32, starts: u32, ends: u32, length: u32, rows: u32, out: u32): u32 {
  for (let row: u32 = 0; row < length; row++) {
    const start = load<i32>(starts + (row << 2));
    if (start < 0 || (rows !== 0 && load<u8>(rows + row) === 0)) {
      store<u8>(out++, NULL_CELL);
      continue;
    }
    const size = load<i32>(ends + (row << 2)) - start;
    store<u8>(out++, min(size, LONG));
    if (size >= LONG) {
      store<i32>(out, size, 0, 1);
      out += 4;
    }
    const from = bytes + start;
    for (let done = 0; done < size; done += 8) {
      store<u32>(out + done, load<u32>(from + done, 0, 1), 0, 1);
      store<u32>(out + done, load<u32>(from + done, 4, 1), 4, 1);
    }
    out += size;
  }
  return out;
}

/** Reads what `packCells` wrote at `at`, as offsets from `base`, and gives its end. */
export function unpackCells(base: u32, at: u32, length: u32, starts: u32, ends: u32): u32 {
  for (const last = starts + (length << 2); starts < last; starts += 4, ends += 4) {
    let size = i32(load<u8>(base + at++));
    let start = i32(at);
    if (size === NULL_CELL) {
      start = -1;
      size = 0;
    } else if (size === LONG) {
      size = load<i32>(base + at, 0, 1);
      at += 4;
      start += 4;
    }
    at += size;
    store<i32>(starts, start);
    store<u32>(ends, at);
  }
  return at;
}

/** Adds up steps, each spelt as a size is, and gives their end. */
export function sumSteps(base: u32, at: u32, length: u32, sums: u32): u32 {
  let sum = 0;
  for (const last = sums + (length << 2); sums < last; sums += 4) {
    let step = i32(load<u8>(base + at++));
    if (step === LONG) {
      step = load<i32>(base + at, 0, 1);
      at += 4;
    }
    sum += step;
    store<i32>(sums, sum);
  }
  return at;
}
