import { SHORT_CELL_BYTES } from '../short-cell-bytes';
import { copyShortCell, copyShortCells } from '../short-cells';
import { writeSpans } from './cells';
import { moments } from './moments';
import { metOddForm, numbers } from './numbers';
import { quote } from './settings';

/** As formats/csv/column-reader.ts writes it. */
@unmanaged
class ColumnRead {
  startAt: u32;
  startStep: u32;
  boundAt: u32;
  boundStep: u32;
  isPadded: u32;
  /** A kind of moment, or one of the two below. */
  kind: i32;
  scale: i32;
  out: u32;
  /** For spans, it is 1 if they were given up. */
  unusual: u32;
  hasOddForm: u32;
}
const NUMBERS = -1;
const SPANS = -2;

/** Reads some rows of several columns, whose results have `room` for so many. Gives the new end of the `copies`. */
export function readColumns(reads: u32, count: u32, from: u32, to: u32, room: u32, copies: u32): u32 {
  const rows = to - from;
  for (let index: u32 = 0; index < count; index++) {
    const read = changetype<ColumnRead>(reads + index * u32(offsetof<ColumnRead>()));
    const startAt = read.startAt + from * read.startStep;
    const boundAt = read.boundAt + from * read.boundStep;
    const isPadded = read.isPadded !== 0;
    if (read.kind === NUMBERS) {
      read.unusual += numbers(startAt, read.startStep, boundAt, read.boundStep, isPadded, rows, read.out + (from << 3), read.scale);
      read.hasOddForm |= u32(metOddForm());
    } else if (read.kind !== SPANS) {
      read.unusual += moments(startAt, read.startStep, boundAt, read.boundStep, isPadded, rows, read.out + (from << 3), read.kind);
    } else if (read.unusual === 0) {
      copies = readSpans(read, from, to, room, copies);
    }
  }
  return copies;
}

function readSpans(read: ColumnRead, row: u32, to: u32, room: u32, copies: u32): u32 {
  const starts = read.out;
  const ends = starts + (room << 2);
  const sizeAt = starts + (room << 3);
  const startStep = read.startStep;
  const boundStep = read.boundStep;
  let startAt = read.startAt + row * startStep;
  let boundAt = read.boundAt + row * boundStep;
  if (row === 0) store<u32>(sizeAt, 0);
  if (copies !== 0 && !read.isPadded) {
    // For as long as the cells are short and unquoted, they are found and copied in one go.
    const quoteByte = quote;
    const first = copies;
    for (; row < to; row++, startAt += startStep, boundAt += boundStep) {
      const start = load<u32>(startAt);
      const size = load<u32>(boundAt) - 1 - start;
      if (size > u32(SHORT_CELL_BYTES) || load<u8>(start) === quoteByte) break;
      const isNull = i32(size - 1) >> 31;
      copyShortCell(start, size, copies);
      store<i32>(starts + (row << 2), copies | isNull);
      copies += size;
      store<i32>(ends + (row << 2), copies | isNull);
    }
    store<u32>(sizeAt, load<u32>(sizeAt) + copies - first);
  }
  read.unusual = writeSpans(startAt, startStep, boundAt, boundStep, read.isPadded !== 0, to - row, 0, starts + (row << 2), ends + (row << 2), sizeAt, 0);
  return read.unusual === 0 && copies !== 0 ? copyShortCells(starts, ends, row, to, copies) : copies;
}
