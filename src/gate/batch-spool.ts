import { deserialize, serialize } from 'node:v8';
import type { Batch, Column, MalformedRecord, Spans } from '../data/batch.js';
import { matchColumn } from '../data/column-names.js';
import { ByteLog } from '../engine/spill/byte-log.js';
import type { Scratch } from '../engine/spill/scratch.js';
import type { Verdicts } from './verdicts.js';

interface Spooled {
  readonly length: number;
  readonly names: readonly string[];
  readonly cells: readonly (Spans | undefined)[];
  readonly malformed: readonly MalformedRecord[];
  readonly lines: Int32Array | undefined;
  readonly raw: { readonly bytes: Uint8Array; readonly ends: Int32Array } | undefined;
  readonly original: Spooled['raw'];
  readonly stored: ReadonlyMap<string, readonly (string | null)[]> | undefined;
  readonly failures: Verdicts['failures'];
}

/** Keeps batches, with their failures so far, until the end of the input decides them. */
export class BatchSpool {
  private readonly log: ByteLog;

  constructor(private readonly scratch: Scratch) {
    this.log = new ByteLog(scratch);
  }

  /** Returns a function that reads the batch back. That batch is valid until another is read. */
  add(batch: Batch, failures: Verdicts['failures']): () => { batch: Batch; failures: Verdicts['failures'] } {
    const { length, malformed } = batch;
    const each = <T>(read: (row: number) => T): T[] => Array.from({ length }, (_, row) => read(row));
    const names = [...batch.columnNames()];
    const cells = names.map((name) => batch.column(name)).map((column) => column && packed(column.spans(), length));
    const raw = batch.raw && joined(each((row) => batch.raw!(row)));
    const original = batch.original && joined(each((row) => batch.original!(row)));
    const lines = batch.line && new Int32Array(each((row) => batch.line!(row)));
    const stored = batch.stored && new Map(names.map((name) => [name, each((row) => batch.stored!(name, row))]));
    const index = this.log.length;
    this.log.append(
      serialize({ length, names, cells, malformed, lines, raw, original, stored, failures } satisfies Spooled),
    );
    this.scratch.rebalance();
    return () => this.read(index);
  }

  private read(index: number): { batch: Batch; failures: Verdicts['failures'] } {
    const { length, names, cells, malformed, lines, raw, original, stored, failures }: Spooled = deserialize(
      this.log.read(index),
    );
    const columns = cells.map((spans) => spans && columnOf(spans));
    const batch: Batch = {
      ...{ length, malformed, lineCount: 0, skippedLines: 0 },
      columnNames: () => names,
      column: (name) => columns[matchColumn(name, names)[0] ?? -1],
      ...(lines && { line: (row) => lines[row]! }),
      ...(raw && { raw: (row) => raw.bytes.subarray(raw.ends[row - 1] ?? 0, raw.ends[row]) }),
      ...(original && { original: (row) => original.bytes.subarray(original.ends[row - 1] ?? 0, original.ends[row]) }),
      ...(stored && { stored: (name, row) => stored.get(name)?.[row] ?? null }),
    };
    return { batch, failures };
  }
}

function joined(pieces: readonly Uint8Array[]): Spooled['raw'] {
  let end = 0;
  return { bytes: Buffer.concat(pieces), ends: Int32Array.from(pieces, (piece) => (end += piece.length)) };
}

/** A copy of just these cells, out of bytes that may hold the whole batch. */
function packed(from: Spans, length: number): Spans {
  const [starts, ends] = [new Int32Array(length).fill(-1), new Int32Array(length)];
  let size = 0;
  for (let row = 0; row < length; row++) if (from.starts[row]! >= 0) size += from.ends[row]! - from.starts[row]!;
  const bytes = new Uint8Array(size);
  for (let row = 0, end = 0; row < length; row++) {
    if (from.starts[row]! < 0) continue;
    starts[row] = end;
    for (let at = from.starts[row]!; at < from.ends[row]!; at++) bytes[end++] = from.bytes[at]!;
    ends[row] = end;
  }
  return { bytes, starts, ends };
}

function columnOf(spans: Spans): Column {
  const { bytes, starts, ends } = spans;
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  return {
    text: (row) => (starts[row]! < 0 ? null : buffer.toString('utf8', starts[row], ends[row])),
    spans: () => spans,
  };
}
