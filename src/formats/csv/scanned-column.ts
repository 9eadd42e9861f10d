import { type Column, type NumberReading, type Numbers, type Spans, UNUSUAL } from '../../data/batch.js';
import type { Arena } from '../../wasm/arena.js';
import { heap } from '../../wasm/heap.js';
import { gatherSpans } from '../../wasm/spans.js';
import { decodeUnusual, MOMENT_KINDS } from '../decode-numbers.js';
import { cellText } from './cell-text.js';
import { type ColumnReader, NUMBERS, SPANS, spansAt } from './column-reader.js';
import type { RecordTable } from './record-table.js';
import { markNulls, markSeedNulls, trimSpans } from './refine-spans.js';

const FLOAT_SCALE = -1;
const LARGEST_KERNEL_SCALE = 15;

/** One column of the block that a table holds, decoded only as far as it is asked for. */
export class ScannedColumn implements Column {
  private readonly isRefined: boolean;
  private cached: Spans | undefined;
  // The cell that `locate` last found.
  private start = 0;
  private end = 0;
  private isQuoted = false;

  constructor(
    private readonly table: RecordTable,
    private readonly arena: Arena,
    private readonly reader: ColumnReader,
    private readonly index: number,
  ) {
    this.isRefined = table.spec.syntax.trim || table.spec.nullValues.length > 0 || table.spec.isSeed === true;
  }

  text(row: number): string | null {
    if (this.cached || this.isRefined) {
      const { starts, ends } = this.spans();
      return starts[row]! < 0 ? null : cellText(heap().bytes, starts[row]!, ends[row]!);
    }
    if (!this.locate(row)) return null;
    const text = cellText(this.table.bytes, this.start, this.end);
    const { quote } = this.table.spec.syntax;
    return this.isQuoted && text.includes(quote) ? text.split(quote + quote).join(quote) : text;
  }

  spans(): Spans {
    if (this.cached) return this.cached;
    const { table, arena } = this;
    const { length, spec } = table;
    const scanner = table.scanner();
    const isScanned = scanner && !spec.syntax.trim;
    const read = isScanned && length > 0 ? this.reader.read({ column: this.index, kind: SPANS, scale: 0 }) : undefined;
    // Refining can only shorten the cells, so their size stays a bound.
    if (read?.unusualCount === 0) this.cached = spansAt(read.address, length, read.room);
    else {
      const both = arena.words(length * 2 + 1);
      table.reserveScratch(arena);
      if (!isScanned) this.writeSpans(both);
      else table.scratch = scanner.spans(...table.placeOf(this.index), length, 0, both.byteOffset, table.scratch);
      const { size, ...spans } = spansAt(both.byteOffset, length);
      this.cached = isScanned ? { ...spans, size } : spans;
    }
    const { bytes } = heap();
    if (spec.syntax.trim)
      trimSpans(bytes, this.cached, (row) => spec.keepQuotedEmpty && table.isQuoted(row, this.index));
    for (const nullValue of spec.nullValues) markNulls(this.cached, Buffer.from(nullValue));
    if (spec.isSeed) markSeedNulls(bytes, this.cached);
    return this.cached;
  }

  spansAt(rows: Int32Array): Spans {
    const { table, arena } = this;
    const scanner = this.cached || this.isRefined ? undefined : table.scanner();
    if (scanner) {
      const { length } = rows;
      const out = arena.allocate(length * 8 + 4);
      if (scanner.spans(...table.placeOf(this.index), length, rows.byteOffset, out, 0) === 0)
        return spansAt(out, length);
    }
    return gatherSpans(this.spans(), rows, arena);
  }

  numbers(reading: NumberReading): Numbers {
    const { table, arena, index } = this;
    const { length } = table;
    const scanner = table.scanner();
    const scale = reading.kind === 'scaled' ? reading.scale : FLOAT_SCALE;
    const isBeyondKernels = reading.kind === 'boolean' || scale > LARGEST_KERNEL_SCALE;
    if (!scanner || this.isRefined || isBeyondKernels)
      return decodeUnusual(this.spans(), arena.filledNumbers(length, UNUSUAL), reading);
    const momentKind = MOMENT_KINDS.indexOf(reading.kind);
    const kind = momentKind < 0 ? NUMBERS : momentKind;
    const { address, unusualCount, hasOddForm } = this.reader.read({ column: index, kind, scale });
    const values = new Float64Array(heap().buffer, address, length);
    if (unusualCount > 0 && momentKind >= 0) return decodeUnusual(this.spans(), values, reading);
    return { values, unusualCount, areStandard: momentKind < 0 && scale === 0 && !hasOddForm };
  }

  private writeSpans(out: Int32Array): void {
    const { table } = this;
    const { bytes } = table;
    for (let row = 0; row < table.length; row++) {
      if (!this.locate(row)) this.start = this.end = -1;
      else if (this.isQuoted && bytes.indexOf(table.quote, this.start) < this.end) this.unescape();
      out[row] = this.start;
      out[table.length + row] = this.end;
    }
  }

  /** False if the cell is NULL. */
  private locate(row: number): boolean {
    const { table, index } = this;
    const { bytes } = table;
    let end = table.bound(row, index) - 1;
    const start = table.walker.passPadding(bytes, table.fieldStart(row, index), end, index === 0);
    if (end <= start) return false;
    this.isQuoted = bytes[start] === table.quote;
    if (this.isQuoted) while (bytes[--end] !== table.quote);
    this.start = this.isQuoted ? start + 1 : start;
    this.end = end;
    return this.start < end || table.spec.keepQuotedEmpty;
  }

  private unescape(): void {
    const { table, start, end } = this;
    const { bytes } = table;
    this.start = table.scratch;
    for (let at = start; at < end; at += bytes[at] === table.quote ? 2 : 1) bytes[table.scratch++] = bytes[at]!;
    this.end = table.scratch;
  }
}
