import type { Batch, Column, MalformedRecord } from '../../data/batch.js';
import { adjacentRuns } from '../../data/batch.js';
import type { Limits } from '../../data/reading-options.js';
import { FAULT_DEPTH, FAULT_REPEATED_KEY, FAULT_WIDTH, TEXT_AT } from '../../wasm/assembly/json/codes.js';
import { type Refinements, refineColumn } from '../columnar/refine-column.js';
import { CR, LF, OPEN_BRACE, SPACE, TAB } from './characters.js';
import { nonObjectReason, repeatedKeyReason, syntaxReason, tooDeep, tooWide, trailingReason } from './faults.js';
import { jsonColumn } from './json-column.js';
import type { Scanner } from './scanner.js';
import { Tape } from './tape.js';

export interface JsonSettings {
  readonly name: string;
  readonly limits: Limits;
  readonly reading: Refinements;
}

/** Chosen anew by each process, so that no input can be built to crowd the table of keys. */
const HASH_SEED = Math.floor(Math.random() * 2 ** 32);

/** One block of JSON, copied into the scanner's memory. Its reader adds the records in order. */
export class JsonBatch implements Batch {
  lineCount = 0;
  skippedLines = 0;
  readonly malformed: MalformedRecord[] = [];
  readonly bytes: Buffer;
  /** Where the block lies in `bytes`. */
  readonly start = TEXT_AT;
  readonly end: number;
  private readonly tape: Tape;
  private readonly lineOfRow: number[] = [];
  /** Each record's start and end. */
  private readonly bounds: number[] = [];
  private readonly columns = new Map<string, Column | undefined>();

  constructor(
    private readonly scanner: Scanner,
    block: Uint8Array,
    private readonly settings: JsonSettings,
    private readonly placeOfLine: (line: number) => string,
  ) {
    scanner.prepare(block.length, HASH_SEED);
    this.tape = new Tape(scanner);
    this.bytes = this.tape.bytes;
    this.end = this.start + block.length;
    this.bytes.set(block, this.start);
  }

  get length(): number {
    return this.tape.length;
  }

  /** Scans the object at `at`, and gives the position after it and any spaces, or 0. `accept` or `reject` follows. */
  scan(at: number): number {
    const { bytes } = this;
    let end = bytes[at] === OPEN_BRACE ? this.scanner.scanRecord(at) : 0;
    while (end !== 0 && (bytes[end] === SPACE || bytes[end] === TAB)) end++;
    return end;
  }

  accept(start: number, end: number, line: number): void {
    this.tape.endRow();
    this.bounds.push(start, end);
    this.lineOfRow.push(line);
  }

  /** `scanned` is what `scan(first)` gave. */
  reject(start: number, first: number, scanned: number, end: number, line: number): void {
    let last = end;
    while (this.bytes[last - 1] === LF || this.bytes[last - 1] === CR) last--;
    const reason = this.reason(first, scanned, last, line);
    this.malformed.push({ row: this.length, text: this.bytes.toString('utf8', start, last), reason });
    this.tape.rewind();
    this.accept(start, end, line);
  }

  columnNames(): readonly string[] {
    return this.tape.topLevelNames(this.malformed.length > 0);
  }

  column(name: string): Column | undefined {
    if (!this.columns.has(name)) {
      const column = jsonColumn(this.tape, name);
      this.columns.set(name, column && refineColumn(column, this.length, this.settings.reading));
    }
    return this.columns.get(name);
  }

  line(row: number): number {
    return this.lineOfRow[row]!;
  }

  raw(row: number): Uint8Array {
    return this.bytes.subarray(this.bounds[2 * row], this.bounds[2 * row + 1]);
  }

  rawRuns(rows: readonly number[]): Uint8Array[] {
    return adjacentRuns(this.bytes, this.bounds, 2, rows);
  }

  document(row: number): unknown {
    const text = this.bytes.toString('utf8', this.bounds[2 * row], this.bounds[2 * row + 1]);
    try {
      return JSON.parse(text.slice(Math.max(text.indexOf('{'), 0)));
    } catch {
      return undefined;
    }
  }

  private reason(first: number, scanned: number, last: number, line: number): string {
    const text = (from: number, to: number): string => this.bytes.toString('utf8', from, to);
    if (this.bytes[first] !== OPEN_BRACE) return nonObjectReason(text(first, last));
    if (scanned !== 0) return trailingReason(text(scanned, last));
    const { fault, faultAt, key } = this.scanner;
    if (fault.value === FAULT_DEPTH) throw tooDeep(this.placeOfLine(line), this.settings.limits);
    if (fault.value === FAULT_WIDTH) throw tooWide(this.placeOfLine(line), this.settings.limits);
    if (fault.value === FAULT_REPEATED_KEY) return repeatedKeyReason(this.tape.keyName(key.value));
    return syntaxReason(fault.value, text(first, faultAt.value), text(faultAt.value, last));
  }
}
