import type { Aliases } from '../../data/aliases.js';
import type { MalformedRecord, Spans } from '../../data/batch.js';
import type { RowgateError } from '../../data/errors.js';
import type { Limits } from '../../data/reading-options.js';
import type { Arena } from '../../wasm/arena.js';
import * as codes from '../../wasm/assembly/json/codes.js';
import { heap, type Kernels, requireKernels } from '../../wasm/heap.js';
import { addressesOf } from '../../wasm/spans.js';
import { type HeapText, nextLine } from '../bytes/file-ranges.js';
import { requireUtf8 } from '../bytes/require-utf8.js';
import type { Refinements } from '../columnar/refine-column.js';
import { CR, LF } from './characters.js';
import {
  nonObjectReason,
  repeatedKeyReason,
  syntaxReason,
  tooDeep,
  tooLarge,
  tooWide,
  trailingReason,
} from './faults.js';
import type { ScannedRecords } from './json-batch.js';
import type { Cells } from './json-column.js';
import { keyName } from './keys.js';
import type { Piece } from './value-splitter.js';

export interface JsonSettings {
  readonly name: string;
  readonly limits: Limits;
  readonly reading: Refinements;
  readonly aliases?: Aliases | undefined;
}

/** Chosen anew by each process, so that no input can be built to crowd the table of keys. */
const HASH_SEED = Math.floor(Math.random() * 2 ** 32);
const TEXT_BYTES_PER_BUCKET = 64;
const MOST_BUCKETS = 2 ** 20;
/** The tape starts with as much space as the text takes, within these bounds, and gets more when it runs out. */
const LEAST_SPACE = 4096;
const MOST_FIRST_SPACE = 2 ** 24;

export function jsonKernels(): Kernels {
  return requireKernels('Reading JSON');
}

/** Scans the text of one batch into an arena. The kernels serve one scanner at a time, so use it as soon as it is made. */
export class JsonScanner {
  private readonly wasm = jsonKernels();
  private readonly malformed: MalformedRecord[] = [];
  private readonly rows: number;
  private readonly lines: Int32Array;
  private readonly rootKey: number;
  private readonly reported: Int32Array;
  private space: number;
  /** Some text was scanned and not taken, so there may be keys that no row has. */
  private hasStrayKeys = false;

  constructor(
    private readonly text: HeapText,
    mostRecords: number,
    private readonly firstLine: number,
    isMultiline: boolean,
    private readonly settings: JsonSettings,
    private readonly arena: Arena,
    mostFirstSpace = MOST_FIRST_SPACE,
  ) {
    const size = text.end - text.start;
    const capacity = Math.min(mostRecords, text.stop - text.start);
    const buckets = Math.min(2 ** Math.ceil(Math.log2(size / TEXT_BYTES_PER_BUCKET + 1)), MOST_BUCKETS);
    this.reported = arena.words(6);
    this.rootKey = arena.filledBytes(codes.KEY_BYTES + buckets * 4, 0).byteOffset;
    this.lines = arena.words(capacity);
    this.rows = arena.allocate(capacity * codes.ROW_BYTES);
    const { jsonDepth, columns } = settings.limits;
    const lines = this.lines.byteOffset;
    this.wasm.beginJsonScan(this.rows, lines, this.rootKey, buckets, HASH_SEED, jsonDepth, columns, +isMultiline);
    this.space = Math.min(Math.ceil(size / LEAST_SPACE) * LEAST_SPACE, mostFirstSpace);
    this.giveSpace(text.start);
  }

  /**
   * Takes whole lines, and gives the address after the last. A line that ends the run is left to start a batch of its
   * own, so that the first such line is the one reported, wherever the input was cut.
   */
  scanLines(): { records: ScannedRecords; end: number } {
    const { wasm, lines, firstLine } = this;
    const { start, stop, end, isLast } = this.text;
    const { name, limits } = this.settings;
    const { bytes } = heap();
    let at = start;
    while (true) {
      at = wasm.scanJsonLines(at, stop, end, +isLast, lines.length, limits.recordBytes);
      const { rowCount, lineCount, fault } = this.report();
      if (at >= stop || rowCount === lines.length) break;
      this.hasStrayKeys = true;
      const next = nextLine(bytes, at, end);
      const isTooLong = next - at > limits.recordBytes;
      if (isTooLong && at === start) throw tooLarge(name, firstLine, limits);
      if (isTooLong || (next === end && !isLast && bytes[end - 1] !== LF)) break;
      const refusal = this.refusal(lineCount);
      if (refusal && at > start) break;
      if (refusal) {
        requireUtf8(bytes.subarray(at, next), name, firstLine);
        throw refusal;
      }
      if (fault === codes.FAULT_NO_SPACE) this.giveSpace(at);
      else at = this.addMalformed(at, next, lineCount);
    }
    requireUtf8(bytes.subarray(start, at), name, firstLine);
    const { rowCount, lineCount } = this.report();
    return { records: this.finish(lineCount, lineCount - rowCount), end: at };
  }

  /** Takes records whose bounds in the text are known. */
  scanPieces(pieces: readonly Piece[], lineCount: number): ScannedRecords {
    for (const piece of pieces) {
      const start = this.text.start + piece.start;
      const end = this.text.start + piece.end;
      const line = piece.line - this.firstLine;
      while (!this.wasm.scanJsonRecord(start, end, line)) {
        this.hasStrayKeys = true;
        const refusal = this.refusal(line);
        if (refusal) throw refusal;
        if (this.report().fault !== codes.FAULT_NO_SPACE) {
          this.addMalformed(start, end, line);
          break;
        }
        this.giveSpace(start);
      }
    }
    return this.finish(lineCount, 0);
  }

  /** Takes the text as one array on each line whose kind says so, and writes their items as `scanJsonItems` does. */
  scanItems(kinds: Uint8Array, offsets: Int32Array, { starts, ends, flags }: Omit<Cells, 'size'>): void {
    const out = [offsets.byteOffset, starts.byteOffset, ends.byteOffset, flags.byteOffset] as const;
    this.wasm.scanJsonItems(this.text.start, kinds.byteOffset, kinds.length, flags.length, ...out);
  }

  /**
   * Takes the elements of the cells' arrays as records, as `scanJsonElements` does. Each one's line is its cell's row.
   * Undefined if they are more than it has room for.
   */
  scanElements(
    cells: Spans,
    kinds: Uint8Array,
    offsets: Int32Array,
    values: Omit<Cells, 'size'>,
  ): ScannedRecords | undefined {
    const { starts, ends, flags } = values;
    const out = [offsets.byteOffset, starts.byteOffset, ends.byteOffset, flags.byteOffset] as const;
    if (!this.wasm.scanJsonElements(...addressesOf(cells), kinds.byteOffset, kinds.length, this.lines.length, ...out))
      return undefined;
    this.hasStrayKeys = true;
    return this.finish(0, 0);
  }

  private finish(lineCount: number, skippedLines: number): ScannedRecords {
    const { rows, rootKey, hasStrayKeys, malformed, arena } = this;
    if (hasStrayKeys) this.wasm.markJsonKeys();
    const lines = this.lines.subarray(0, this.report().rowCount);
    return { arena, rows, lines, rootKey, hasStrayKeys, malformed, lineCount, skippedLines };
  }

  private giveSpace(at: number): void {
    const { arena, space } = this;
    const start = arena.allocate(space);
    this.wasm.giveJsonSpace(start, start + space, arena.allocate(this.text.end - at));
    this.space *= 2;
  }

  private report(): Record<'rowCount' | 'lineCount' | 'fault' | 'faultAt' | 'recordAt' | 'key', number> {
    const words = this.reported;
    this.wasm.reportJsonScan(words.byteOffset);
    return {
      rowCount: words[0]!,
      lineCount: words[1]!,
      fault: words[2]!,
      faultAt: words[3]!,
      recordAt: words[4]!,
      key: words[5]!,
    };
  }

  /** The error, if the last fault is one that ends the run. */
  private refusal(line: number): RowgateError | undefined {
    const { name, limits } = this.settings;
    const { fault } = this.report();
    if (fault !== codes.FAULT_DEPTH && fault !== codes.FAULT_WIDTH) return undefined;
    return (fault === codes.FAULT_DEPTH ? tooDeep : tooWide)(name, this.firstLine + line, limits);
  }

  /** Adds the record that had the last fault, and gives its end. */
  private addMalformed(start: number, end: number, line: number): number {
    const { bytes } = heap();
    const { rowCount, fault, faultAt, recordAt, key } = this.report();
    let last = end;
    while (bytes[last - 1] === LF || bytes[last - 1] === CR) last--;
    const rest = bytes.toString('utf8', faultAt, last);
    let reason: string;
    if (fault === codes.FAULT_NOT_OBJECT) reason = nonObjectReason(rest);
    else if (fault === codes.FAULT_TRAILING) reason = trailingReason(rest);
    else if (fault === codes.FAULT_REPEATED_KEY) reason = repeatedKeyReason(keyName(key));
    else reason = syntaxReason(fault, bytes.toString('utf8', recordAt, faultAt), rest);
    this.malformed.push({ row: rowCount, text: bytes.toString('utf8', start, last), reason });
    this.wasm.addMalformedJson(start, end, line);
    return end;
  }
}
