import { copyShortCells } from '../short-cells';
import { writeSpans } from './cells';
import { moments } from './moments';
import { metOddForm, numbers } from './numbers';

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
      const ends = read.out + (room << 2);
      const sizeAt = read.out + (room << 3);
      if (from === 0) store<u32>(sizeAt, 0);
      read.unusual = writeSpans(startAt, read.startStep, boundAt, read.boundStep, isPadded, rows, 0, read.out + (from << 2), ends + (from << 2), sizeAt, 0);
      if (read.unusual === 0 && copies !== 0) copies = copyShortCells(read.out, ends, from, to, copies);
    }
  }
  return copies;
}
