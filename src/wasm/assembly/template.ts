// Fills one column of invalid rows from byte templates, for engine/evidence/failure-list.ts.
// A template is a run of steps, which ends with one of zeros. A step is four words: its style, and then either a literal's
// address and size, or the bytes, starts and ends of some cells. A template with no step gives NULL.

import { APOSTROPHE, copy, writeJson } from './text/write';

// The styles of engine/evidence/template.ts.
const LITERAL: u32 = 1;
const CELL: u32 = 2;
const PLAIN: u32 = 3;
const PHRASE: u32 = 4;

const STEP_BYTES = 16;
const LONGEST_QUOTE: u32 = 80;
const UPPER_NULL = 0x4c4c554e;
const LOWER_NULL = 0x6c6c756e;

/**
 * Writes an Arrow text column: `offsets`, the null bitmap, and the bytes at `out`, whose size it gives. For each row,
 * `order` has two words: which of `templates` it takes, and its place among that template's cells.
 */
export function fillColumn(templates: u32, order: u32, length: u32, offsets: u32, nulls: u32, out: u32): u32 {
  const base = out;
  memory.fill(nulls, 0xff, (length + 7) >> 3);
  store<u32>(offsets, 0);
  for (let row: u32 = 0; row < length; row++, order += 8) {
    const place = load<u32>(order, 4) << 2;
    let step = load<u32>(templates + (load<u32>(order) << 2));
    let isNull = load<u32>(step) === 0;
    for (let style = load<u32>(step); style !== 0; step += STEP_BYTES, style = load<u32>(step)) {
      const bytes = load<u32>(step, 4);
      if (style === LITERAL) {
        out = copy(bytes, load<u32>(step, 8), out);
        continue;
      }
      const start = load<i32>(load<u32>(step, 8) + place);
      const end = bytes + load<u32>(load<u32>(step, 12) + place);
      if (start < 0 && style === CELL) isNull = true;
      else if (start < 0) out = writeNull(style, out);
      else if (style <= PLAIN) out = copy(bytes + start, end - bytes - start, out);
      else out = style === PHRASE ? writePhrase(bytes + start, end, out) : writeJson(bytes + start, end, out);
    }
    if (isNull) store<u8>(nulls + (row >> 3), load<u8>(nulls + (row >> 3)) & ~(1 << u8(row & 7)));
    store<u32>(offsets + (row << 2), out - base, 4);
  }
  return out - base;
}

/** Moves each of `templates` on to the one that follows it. */
export function nextTemplates(templates: u32, count: u32): void {
  for (const last = templates + (count << 2); templates < last; templates += 4) {
    let step = load<u32>(templates);
    while (load<u32>(step) !== 0) step += STEP_BYTES;
    store<u32>(templates, step + STEP_BYTES);
  }
}

function writeNull(style: u32, out: u32): u32 {
  if (style === PHRASE) store<u8>(out++, 0x28);
  store<u32>(out, style <= PHRASE ? UPPER_NULL : LOWER_NULL);
  store<u8>(out, 0x29, 4);
  return out + (style === PHRASE ? 5 : 4);
}

/** As `quoted` does it: text of over 80 UTF-16 units is cut before the character that holds the 80th. */
function writePhrase(start: u32, end: u32, out: u32): u32 {
  let cut = end;
  let units: u32 = 0;
  for (let at = start; end - start > LONGEST_QUOTE && at < end && units <= LONGEST_QUOTE; at++) {
    const byte = load<u8>(at);
    if ((byte & 0xc0) === 0x80) continue;
    if (units < LONGEST_QUOTE) cut = at;
    units += byte >= 0xf0 ? 2 : 1;
  }
  const isCut = units > LONGEST_QUOTE;
  store<u8>(out, APOSTROPHE);
  out = copy(start, (isCut ? cut : end) - start, out + 1);
  if (isCut) {
    // An ellipsis.
    store<u32>(out, 0xa680e2);
    out += 3;
  }
  store<u8>(out, APOSTROPHE);
  return out + 1;
}

/** Whether every cell is an integer of up to `mostDigits` digits, with no sign and no leading zero. NULL may count. */
export function arePlainIntegers(bytes: u32, starts: u32, ends: u32, length: u32, mostDigits: u32, allowsNull: bool): bool {
  for (let at: u32 = 0; at < length << 2; at += 4) {
    const start = load<i32>(starts + at);
    const size = load<u32>(ends + at) - start;
    if (start < 0 && allowsNull) continue;
    if (start < 0 || size - 1 >= mostDigits || (size > 1 && load<u8>(bytes + start) === 0x30)) return false;
    for (let done: u32 = 0; done < size; done += 16) {
      const digits = i8x16.sub(v128.load(bytes + start + done), i8x16.splat(0x30));
      if (ctz(i8x16.bitmask(i8x16.gt_u(digits, i8x16.splat(9))) | 0x10000) < i32(min(size - done, 16))) return false;
    }
  }
  return true;
}

/**
 * Orders failures by row, and within a row as they were given: a counting sort. A failure is three words, its row and
 * the two of `fillColumn`'s order. `counts` has a word for each of the `span` rows, and one more.
 */
export function orderFailures(failures: u32, length: u32, span: u32, counts: u32, out: u32): void {
  memory.fill(counts, 0, (span + 1) << 2);
  const end = failures + length * 12;
  for (let at = failures; at < end; at += 12) {
    const count = counts + (load<u32>(at) << 2);
    store<u32>(count, load<u32>(count, 4) + 1, 4);
  }
  for (let at = counts; at < counts + (span << 2); at += 4) store<u32>(at, load<u32>(at) + load<u32>(at, 4), 4);
  for (let at = failures; at < end; at += 12) {
    const count = counts + (load<u32>(at) << 2);
    store<u64>(out + (load<u32>(count) << 3), load<u64>(at, 4));
    store<u32>(count, load<u32>(count) + 1);
  }
}

/** Lists a group's rows for `orderFailures`, and gives the end. */
export function listFailures(rows: u32, length: u32, firstRow: u32, group: u32, out: u32): u32 {
  for (let place: u32 = 0; place < length; place++, out += 12) {
    store<u32>(out, firstRow + load<u32>(rows + (place << 2)));
    store<u32>(out, group, 4);
    store<u32>(out, place, 8);
  }
  return out;
}

/** Gives each failure in `order` a number. Per group, `sources` has an array's address, or 0, and a number to add. */
export function pickNumbers(sources: u32, order: u32, length: u32, out: u32): void {
  for (const last = out + (length << 2); out < last; out += 4, order += 8) {
    const source = sources + (load<u32>(order) << 3);
    const array = load<u32>(source);
    store<i32>(out, load<i32>(source, 4) + (array ? load<i32>(array + (load<u32>(order, 4) << 2)) : 0));
  }
}
