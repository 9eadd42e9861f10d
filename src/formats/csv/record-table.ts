import { type MalformedRecord, type RawRecords, rawRecordsIn } from '../../data/batch.js';
import type { Arena } from '../../wasm/arena.js';
import type { Kernels } from '../../wasm/heap.js';
import { heap, kernels } from '../../wasm/heap.js';
import type { HeapText } from '../bytes/file-ranges.js';
import { RecordWalker } from './record-walker.js';
import { recordTooLong } from './splitter.js';
import { CR, type CsvSpec, fieldsPerRecord, firstByte, mostRecords, scannerOf } from './syntax.js';

/** A row's start, end and line. */
const ROW_INTS = 3;
/** As the bound of every field of a row, it makes them all NULL. */
const NULL_BOUND = 2;

/** The scanner notes some bounds beyond the last that it finds. */
const SPARE_BOUNDS = 128;

/** This much text, with its bounds, fits the cache of one core. */
const STRIP_BYTES = 2 ** 16;
const FEWEST_STRIP_ROWS = 32;

/** Where a column's first field has its start and its bound noted, and the steps to the next row's. */
type ColumnPlace = [startAt: number, startStep: number, boundAt: number, boundStep: number, isPadded: number];

/**
 * One batch of CSV in the heap, with the address of each record and field. The SIMD scanner takes the regular records,
 * and the walker each one that it stops at.
 */
export class RecordTable {
  readonly walker: RecordWalker;
  readonly quote: number;
  readonly scanner: () => Kernels | undefined;
  length = 0;
  lineCount = 0;
  skippedLines = 0;
  malformed: MalformedRecord[] = [];
  /** The columns that have been read as numbers, and held nothing else. */
  numberColumns: number[] = [];
  bytes!: Buffer;
  words!: Int32Array;
  /** The address of the free space to which cells are unescaped, or 0 until one needs it. */
  scratch = 0;
  private textBytes = 0;
  /** While it loads: the most records and bytes that it can come to have, and the records that it likely will. */
  capacity = 0;
  mostTextBytes = 0;
  likelyLength = 0;
  rows = 0;
  bounds = 0;
  /** The index in `words` of the running count of records. That of lines follows it. */
  private counts = 0;
  private readonly stride: number;
  private readonly delimiterSize: number;

  constructor(readonly spec: CsvSpec) {
    this.scanner = scannerOf(spec);
    this.walker = new RecordWalker(spec.syntax);
    this.stride = fieldsPerRecord(spec);
    this.quote = firstByte(spec.syntax.quote);
    this.delimiterSize = Buffer.byteLength(spec.syntax.delimiter);
  }

  /**
   * Takes whole records from the start of the text, and gives the address after the last.
   * @param onStrip Called each time that `length` has grown by a strip of records, and at the end.
   */
  load(
    { start, stop, end, isLast }: HeapText,
    most: number,
    firstLine: number,
    arena: Arena,
    onStrip?: () => void,
  ): number {
    const { spec, walker, stride } = this;
    const capacity = Math.min(most, mostRecords(spec), stop - start);
    const counts = arena.allocate(8);
    [this.capacity, this.mostTextBytes, this.length] = [capacity, end - start, 0];
    this.counts = counts >> 2;
    this.rows = arena.allocate(capacity * ROW_INTS * 4);
    this.scratch = 0;
    this.bounds = arena.allocate(((capacity + 1) * stride + SPARE_BOUNDS) * 4);
    const { bytes, words } = heap();
    [this.bytes, this.words, this.malformed, this.numberColumns] = [bytes, words, [], []];
    words[this.counts] = words[this.counts + 1] = this.skippedLines = 0;
    // A last CR may be half a line end.
    const limit = !isLast && bytes[end - 1] === CR ? end - 1 : end;
    // The scanner counts every line break.
    const scanner = spec.syntax.sheet ? undefined : this.scanner();
    let at = start;
    let stripStart = start;
    while (at < stop) {
      if (at - stripStart > STRIP_BYTES / 2 && words[this.counts]! - this.length >= FEWEST_STRIP_ROWS) {
        this.length = words[this.counts]!;
        this.likelyLength = (this.length * (stop - start)) / (at - start);
        onStrip?.();
        stripStart = at;
      }
      // A record that ends within this reach is not too long.
      const reach = Math.min(stop, at + Math.min(spec.recordBytes, STRIP_BYTES));
      const from = at;
      if (scanner) at = scanner.scan(at, reach, capacity, counts, this.rows, this.bounds);
      if (at >= stop || words[this.counts] === capacity) break;
      // Most likely the strip's end stopped it, and not a record that is irregular.
      if (at - from > STRIP_BYTES / 2) continue;
      walker.walk(bytes, at, limit, words, (this.bounds >> 2) + words[this.counts]! * stride, stride);
      const isTooLong = walker.textEnd - at > spec.recordBytes;
      if (isTooLong && at === start) throw recordTooLong(spec.name, firstLine, spec.recordBytes);
      if (isTooLong || !(walker.isTerminated || isLast)) break;
      this.addWalked(at);
      at = walker.end;
    }
    this.textBytes = at - start;
    this.length = this.likelyLength = words[this.counts]!;
    this.lineCount = words[this.counts + 1]!;
    onStrip?.();
    return at;
  }

  reserveScratch(arena: Arena): void {
    this.scratch ||= arena.allocate(this.textBytes);
    this.bytes = heap().bytes;
  }

  raw(row: number, lastRow = row): Buffer {
    return this.bytes.subarray(this.rowStart(row), this.words[(this.rows >> 2) + lastRow * ROW_INTS + 1]);
  }

  rawRecords(): RawRecords {
    const first = this.rows >> 2;
    return rawRecordsIn(this.bytes, this.words.subarray(first, first + this.length * ROW_INTS), ROW_INTS);
  }

  line(row: number): number {
    return this.words[(this.rows >> 2) + row * ROW_INTS + 2]!;
  }

  lines(arena: Arena): Int32Array {
    const lines = arena.words(this.length);
    kernels()!.gatherWords(this.rows + 8, ROW_INTS * 4, 0, this.length, lines.byteOffset);
    return lines;
  }

  /** The byte after the field's last, plus one. */
  bound(row: number, column: number): number {
    return this.words[(this.bounds >> 2) + row * this.stride + column]!;
  }

  placeOf(column: number): ColumnPlace {
    const boundAt = this.bounds + column * 4;
    const step = this.stride * 4;
    if (column === 0) return [this.rows, ROW_INTS * 4, boundAt, step, 0];
    return [boundAt - 4, step, boundAt, step, Number(this.spec.syntax.padded)];
  }

  isQuoted(row: number, column: number): boolean {
    const { bytes } = this;
    const start = this.walker.passPadding(bytes, this.fieldStart(row, column), this.bound(row, column), column === 0);
    return bytes[start] === this.quote;
  }

  fieldStart(row: number, column: number): number {
    return column === 0 ? this.rowStart(row) : this.bound(row, column - 1) - 1 + this.delimiterSize;
  }

  hasFields(row: number): boolean {
    return this.bound(row, 0) !== NULL_BOUND;
  }

  private rowStart(row: number): number {
    return this.words[(this.rows >> 2) + row * ROW_INTS]!;
  }

  private addWalked(start: number): void {
    const { walker, stride, bytes, words, counts } = this;
    const row = words[counts]!;
    const line = words[counts + 1]!;
    words[counts + 1] = line + walker.lines;
    if (walker.isComment) return;
    const fits = walker.fault === undefined && this.fitsHeader(row);
    const isEmptyRow =
      !fits && this.spec.names.length > 1 && walker.emptyTailStart(bytes, start, walker.textEnd) === start;
    // dbt loads a seed's blank line as a record of NULLs.
    if (isEmptyRow && walker.fields === 1 && !this.spec.isSeed) {
      this.skippedLines++;
      return;
    }
    const rowAt = (this.rows >> 2) + row * ROW_INTS;
    words[rowAt] = start;
    words[rowAt + 1] = walker.end;
    words[rowAt + 2] = line;
    words[counts] = row + 1;
    const firstBound = (this.bounds >> 2) + row * stride;
    if (!fits) words.fill(NULL_BOUND, firstBound, firstBound + stride);
    if (!fits && !isEmptyRow) {
      this.malformed.push({ row, text: bytes.toString('utf8', start, walker.textEnd), reason: this.reason(start) });
    }
  }

  private fitsHeader(row: number): boolean {
    const { fields } = this.walker;
    const { names, syntax } = this.spec;
    if (fields < names.length || fields > this.stride) return false;
    for (let column = names.length; column < fields; column++) {
      const start = this.fieldStart(row, column);
      const text = this.bytes.toString('utf8', start, this.bound(row, column) - 1).trim();
      if (text !== '' && text !== syntax.quote.repeat(2)) return false;
    }
    return true;
  }

  private reason(start: number): string {
    const { fault, fields, lines } = this.walker;
    const reach = lines > 1 ? ` The record runs over ${lines} lines, which are not tested.` : '';
    if (fault?.kind === 'unclosed') return `The quote that opens field ${fault.field} is never closed.${reach}`;
    if (fault) {
      return (
        `Field ${fault.field} has text after its closing quote: double each quote inside a quoted field, ` +
        `or set --escape, --trim or --quote '' to match the file.${reach}`
      );
    }
    const isRemark = fields === 1 && /\p{L}{2}:? /u.test(this.bytes.toString('utf8', start, this.walker.textEnd));
    const remedy = isRemark ? ' If it is a note under the table, set --skip-footer.' : '';
    return `The record has ${fields} ${fields === 1 ? 'field' : 'fields'}, but the header has ${this.spec.names.length}.${remedy}`;
  }
}
