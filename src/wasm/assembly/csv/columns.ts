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

/** Reads several columns, `stripRows` rows at a time. A strip's text is fetched once, and stays in the cache for them all. */
export function readColumns(reads: u32, count: u32, length: u32, stripRows: u32): void {
  for (let row: u32 = 0; row < length; row += stripRows) {
    const rows = min(stripRows, length - row);
    for (let index: u32 = 0; index < count; index++) {
      const read = changetype<ColumnRead>(reads + index * u32(offsetof<ColumnRead>()));
      const startAt = read.startAt + row * read.startStep;
      const boundAt = read.boundAt + row * read.boundStep;
      const isPadded = read.isPadded !== 0;
      if (read.kind === NUMBERS) {
        read.unusual += numbers(startAt, read.startStep, boundAt, read.boundStep, isPadded, rows, read.out + (row << 3), read.scale);
        read.hasOddForm |= u32(metOddForm());
      } else if (read.kind !== SPANS) {
        read.unusual += moments(startAt, read.startStep, boundAt, read.boundStep, isPadded, rows, read.out + (row << 3), read.kind);
      } else if (read.unusual === 0) {
        const starts = read.out + (row << 2);
        const sizeAt = read.out + (length << 3);
        if (row === 0) store<u32>(sizeAt, 0);
        read.unusual = writeSpans(startAt, read.startStep, boundAt, read.boundStep, isPadded, rows, 0, starts, starts + (length << 2), sizeAt, 0);
      }
    }
  }
}
