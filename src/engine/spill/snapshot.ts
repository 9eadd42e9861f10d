import type { Batch, Column, Spans } from '../../data/batch.js';
import { fromWtf8 } from '../../data/wtf8.js';
import { cellText } from '../../formats/csv/cell-text.js';
import { workbench } from '../../wasm/workbench.js';
import { identityColumns } from '../evidence/failure-identity.js';
import { reusableBytes, viewOf } from '../kernels/kernel.js';
import type { Records } from '../records/records.js';

// A snapshot holds some columns of a batch, for evidence that is needed after the batch is gone.
// It is the row count and flags; for a baseline, the names of the whole record's columns; the line of each row, as a
// step from the last; then each column's cells.
// A size is one byte, or LONG and four more; the cells are as loops/assembly/cells.ts packs them.
const LONG = 254;
const HEADER_BYTES = 5;
const HAS_LINES = 1;
const HAS_LINE_STEPS = 2;
const HAS_NAMES = 4;
const HAS_LITERALS = 1;
const IS_TYPED = 2;

/** Returns a function that snapshots the selected rows; the others become NULL. It reuses its buffer. */
export function snapshotter(names: readonly string[]): (records: Records, rows: Uint8Array | undefined) => Uint8Array {
  const output = reusableBytes();
  return (records, rows) => {
    const { batch, length } = records;
    const whole = records.layout.plan.identifies ? identityColumns(records) : [];
    const listing = whole.length > 0 ? Buffer.from(`${JSON.stringify(whole)}\n`) : undefined;
    const start = HEADER_BYTES + (listing?.length ?? 0);
    const columns = [...new Set([...names, ...whole])].map((name) => records.column(name).source);
    let out = output(start + length * 5);
    const view = viewOf(out);
    const stepped = batch.line !== undefined && length > 0 && batch.line(length - 1) !== length - 1;
    view.setInt32(0, length, true);
    out[4] = (batch.line ? HAS_LINES : 0) | (stepped ? HAS_LINE_STEPS : 0) | (listing ? HAS_NAMES : 0);
    if (listing) out.set(listing, HEADER_BYTES);
    let at = stepped ? writeLines(batch, view, start) : start;
    for (const column of columns) {
      const cells = packedCells(column.spans(), rows, length);
      const written = out.subarray(0, at);
      out = output(at + cells.length + 1 + length);
      if (out.buffer !== written.buffer) out.set(written);
      out.set(cells, at);
      at += cells.length;
      out[at++] = (column.isJsonLiteral ? HAS_LITERALS : 0) | (column.isTyped ? IS_TYPED : 0);
      if (column.isJsonLiteral) for (let row = 0; row < length; row++) out[at++] = +column.isJsonLiteral(row);
    }
    return out.subarray(0, at);
  };
}

function writeSize(size: number, out: DataView, at: number): number {
  out.setUint8(at, Math.min(size, LONG));
  if (size < LONG) return at + 1;
  out.setInt32(at + 1, size, true);
  return at + 5;
}

function writeLines(batch: Batch, out: DataView, from: number): number {
  let at = from;
  for (let row = 0, previous = 0; row < batch.length; row++) {
    const line = batch.line!(row);
    at = writeSize(line - previous, out, at);
    previous = line;
  }
  return at;
}

function packedCells(spans: Spans, rows: Uint8Array | undefined, length: number): Uint8Array {
  const bench = workbench();
  const placed = bench.placeSpans(spans, length);
  const flags = rows ? bench.place(rows, length) : 0;
  const out = bench.reserve(bench.cellBytes + length * 5);
  return bench.view(out, bench.loops.packCells(...placed, flags, out) - out);
}

/** Only a cell that is no UTF-8 can hold half of a surrogate pair, which a key must keep. */
function textAt(bytes: Buffer, start: number, end: number): string {
  const text = cellText(bytes, start, end);
  return text.includes('\ufffd') ? fromWtf8(bytes.subarray(start, end)) : text;
}

/** The batch shares the snapshot's bytes, and keeps its offsets in the array that `room` gives. */
export function restoreSnapshot(
  snapshot: Uint8Array,
  names: readonly string[],
  room = (length: number): Int32Array => new Int32Array(length),
): Batch {
  const bytes = Buffer.from(snapshot.buffer, snapshot.byteOffset, snapshot.length);
  const length = bytes.readInt32LE(0);
  const flags = bytes[4]!;
  const start = flags & HAS_NAMES ? bytes.indexOf('\n', HEADER_BYTES) + 1 : HEADER_BYTES;
  const whole: readonly string[] = flags & HAS_NAMES ? JSON.parse(bytes.toString('utf8', HEADER_BYTES, start)) : names;
  const held = new Set([...names, ...whole]);
  const offsetCount = length * (1 + 2 * held.size);
  const offsets = room(offsetCount);
  const bench = workbench();
  const [base, placed] = [bench.place(bytes), bench.reserve(offsetCount * 4)];
  const part = (index: number): Int32Array => offsets.subarray(index * length, (index + 1) * length);
  const lines = flags & HAS_LINE_STEPS ? part(0) : undefined;
  let at = lines ? bench.loops.sumSteps(base, start, length, placed) : start;
  const columns = new Map<string, Column>();
  for (const name of held) {
    const index = 1 + 2 * columns.size;
    const spans = { bytes, starts: part(index), ends: part(index + 1) };
    at = bench.loops.unpackCells(base, at, length, placed + index * length * 4, placed + (index + 1) * length * 4);
    const traits = bytes[at++]!;
    const literals = traits & HAS_LITERALS ? bytes.subarray(at, at + length) : undefined;
    at += literals?.length ?? 0;
    columns.set(name, {
      text: (row) => (spans.starts[row]! < 0 ? null : textAt(bytes, spans.starts[row]!, spans.ends[row]!)),
      spans: () => spans,
      isTyped: (traits & IS_TYPED) !== 0,
      ...(literals && { isJsonLiteral: (row: number) => literals[row] === 1 }),
    });
  }
  offsets.set(bench.words(placed, offsetCount));
  return {
    length,
    malformed: [],
    lineCount: 0,
    skippedLines: 0,
    columnNames: () => whole,
    column: (name) => columns.get(name),
    ...(flags & HAS_LINES && { line: (row: number) => lines?.[row] ?? row }),
  };
}
