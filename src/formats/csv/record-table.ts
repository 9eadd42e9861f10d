import type { MalformedRecord } from '../../data/batch.js';
import { type CsvSpec, fieldsPerRecord, firstByte, headerLetters, mostRecords } from './dialect.js';
import { RecordWalker } from './record-walker.js';
import { type ColumnPlace, LINES, OVERRUN, RECORDS, TEXT_START, Workspace } from './workspace.js';

/** A row's start, end and line. */
const ROW_INTS = 3;
/** As the bound of every field of a row, it makes them all NULL. */
const NULL_BOUND = 2;

/**
 * One block, with the place of each record and field. The SIMD scanner takes the regular records, and the walker each
 * one that it stops at. The workspace holds, in order: the text, the header's letters, room to unescape
 * the text, the rows, the bounds.
 */
export class RecordTable {
  readonly workspace: Workspace;
  readonly walker: RecordWalker;
  readonly quote: number;
  length = 0;
  lineCount = 0;
  skippedLines = 0;
  malformed: MalformedRecord[] = [];
  // Addresses in the workspace.
  letters = 0;
  scratch = 0;
  rows = 0;
  bounds = 0;
  end = 0;
  private readonly stride: number;
  private readonly delimiterSize: number;
  private readonly headerLetters: Buffer;

  constructor(readonly spec: CsvSpec) {
    this.workspace = new Workspace(spec);
    this.walker = new RecordWalker(spec.dialect);
    this.stride = fieldsPerRecord(spec);
    this.quote = firstByte(spec.dialect.quote);
    this.delimiterSize = Buffer.byteLength(spec.dialect.delimiter);
    this.headerLetters = headerLetters(spec);
  }

  load(block: Uint8Array): void {
    const capacity = Math.min(mostRecords(this.spec), block.length);
    const limit = TEXT_START + block.length;
    this.letters = limit + OVERRUN;
    this.scratch = this.letters + this.headerLetters.length;
    this.rows = aligned(this.scratch + block.length + OVERRUN);
    this.bounds = this.rows + capacity * ROW_INTS * 4;
    this.workspace.reserve(this.bounds + (capacity + 1) * this.stride * 4 + OVERRUN);
    const { bytes, ints, kernels } = this.workspace;
    bytes.set(block, TEXT_START);
    bytes[limit] = 0;
    bytes.set(this.headerLetters, this.letters);
    ints[RECORDS] = ints[LINES] = this.skippedLines = 0;
    this.malformed = [];
    for (let at = TEXT_START; at < limit; ) {
      if (kernels) at = kernels.scan(at, limit, capacity, this.rows, this.bounds);
      if (at < limit) at = this.walk(at, limit, capacity);
    }
    this.length = ints[RECORDS]!;
    this.lineCount = ints[LINES]!;
    this.end = aligned(this.bounds + this.length * this.stride * 4);
  }

  raw(row: number, lastRow = row): Buffer {
    return this.workspace.bytes.subarray(
      this.rowStart(row),
      this.workspace.ints[(this.rows >> 2) + lastRow * ROW_INTS + 1],
    );
  }

  line(row: number): number {
    return this.workspace.ints[(this.rows >> 2) + row * ROW_INTS + 2]!;
  }

  /** The byte after the field's last, plus one. */
  bound(row: number, column: number): number {
    return this.workspace.ints[(this.bounds >> 2) + row * this.stride + column]!;
  }

  placeOf(column: number): ColumnPlace {
    const boundAt = this.bounds + column * 4;
    const step = this.stride * 4;
    if (column === 0) return [this.rows, ROW_INTS * 4, boundAt, step, 0, this.length];
    return [boundAt - 4, step, boundAt, step, Number(this.spec.dialect.padded), this.length];
  }

  isQuoted(row: number, column: number): boolean {
    const { bytes } = this.workspace;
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
    return this.workspace.ints[(this.rows >> 2) + row * ROW_INTS]!;
  }

  private walk(start: number, limit: number, capacity: number): number {
    const { walker, stride } = this;
    const { bytes, ints } = this.workspace;
    const row = ints[RECORDS]!;
    const line = ints[LINES]!;
    const firstBound = (this.bounds >> 2) + row * stride;
    walker.walk(bytes, start, limit, ints, firstBound, stride);
    ints[LINES] = line + walker.lines;
    if (walker.isComment) return walker.end;
    const fits = walker.fault === undefined && this.fitsHeader(row);
    const isFiller = !fits && this.spec.names.length > 1 && walker.fillerStart(bytes, start, walker.textEnd) === start;
    // dbt loads a seed's blank line as a record of NULLs.
    if (isFiller && walker.fields === 1 && !this.spec.isSeed) {
      this.skippedLines++;
      return walker.end;
    }
    if (row === capacity) throw new RangeError(`A block of this table may hold at most ${capacity} records.`);
    const rowAt = (this.rows >> 2) + row * ROW_INTS;
    ints[rowAt] = start;
    ints[rowAt + 1] = walker.end;
    ints[rowAt + 2] = line;
    ints[RECORDS] = row + 1;
    if (!fits) ints.fill(NULL_BOUND, firstBound, firstBound + stride);
    if (!fits && !isFiller) {
      this.malformed.push({ row, text: bytes.toString('utf8', start, walker.textEnd), reason: this.reason() });
    }
    return walker.end;
  }

  private fitsHeader(row: number): boolean {
    const { fields } = this.walker;
    const { names, dialect } = this.spec;
    if (fields < names.length || fields > this.stride) return false;
    for (let column = names.length; column < fields; column++) {
      const start = this.fieldStart(row, column);
      const text = this.workspace.bytes.toString('utf8', start, this.bound(row, column) - 1).trim();
      if (text !== '' && text !== dialect.quote.repeat(2)) return false;
    }
    return true;
  }

  private reason(): string {
    const { fault, fields, lines } = this.walker;
    const reach = lines > 1 ? ` The record runs over ${lines} lines, which are not tested.` : '';
    if (fault?.kind === 'unclosed') return `The quote that opens field ${fault.field} is never closed.${reach}`;
    if (fault) {
      return (
        `Field ${fault.field} has text after its closing quote: double each quote inside a quoted field, ` +
        `or set --escape, --trim or --quote '' to match the file.${reach}`
      );
    }
    return `The record has ${fields} ${fields === 1 ? 'field' : 'fields'}, but the header has ${this.spec.names.length}.`;
  }
}

function aligned(address: number): number {
  return Math.ceil(address / 16) * 16;
}
