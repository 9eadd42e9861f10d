import { deserialize, serialize } from 'node:v8';
import type { Batch, Column, DetachedBatch, MalformedRecord, Spans } from '../data/batch.js';
import { matchColumn } from '../data/column-names.js';
import { type LackingRows, lackingRows, ownCells } from '../data/own-cells.js';
import { ByteLog } from '../engine/spill/byte-log.js';
import type { Scratch } from '../engine/spill/scratch.js';
import type { RecordText } from '../formats/record-text.js';
import type { GateRecords, InputRecords } from './table-outputs.js';
import type { Verdicts } from './verdicts.js';

interface SpooledBatch {
  readonly length: number;
  readonly names: readonly string[];
  readonly cells: readonly (Spans | undefined)[];
  readonly lacking: LackingRows;
  readonly malformed: readonly MalformedRecord[];
  readonly lines: Int32Array | undefined;
  readonly raw: { readonly bytes: Uint8Array; readonly ends: Int32Array } | undefined;
  readonly original: SpooledBatch['raw'];
  readonly stored: ReadonlyMap<string, readonly (string | null)[]> | undefined;
}

interface Spooled extends Omit<GateRecords, 'input'> {
  readonly input: Omit<RecordText, 'bytes'> | SpooledBatch | Pick<DetachedBatch, 'data'> | undefined;
  readonly failures: Verdicts['failures'];
}

/** Keeps batches, with their failures so far, until the end of the input decides them. */
export class BatchSpool {
  /** Two chunks for each batch, since its text is most of it and needs no serializing. */
  private readonly logs: readonly [rest: ByteLog, text: ByteLog];
  /** By index, for the batches that were kept as columns. */
  private readonly restorers = new Map<number, DetachedBatch['restore']>();
  private loan: Iterator<Batch> | undefined;

  constructor(private readonly scratch: Scratch) {
    this.logs = [new ByteLog(scratch), new ByteLog(scratch)];
  }

  /** Returns the index by which to read it back. */
  add({ length, input, typed }: GateRecords, failures: Verdicts['failures']): number {
    const [rest, text] = this.logs;
    const { bytes = new Uint8Array(0), plain } = input ? this.plainForm(input) : { plain: undefined };
    const own = typed && { ...typed, lent: undefined };
    rest.append(serialize({ length, input: plain, typed: own, failures } satisfies Spooled));
    text.append(bytes);
    this.scratch.rebalance();
    return rest.length - 1;
  }

  /** The records are valid until others are read, or `endLoan`. */
  read(index: number): { records: GateRecords; failures: Verdicts['failures'] } {
    const { length, input, typed, failures }: Spooled = deserialize(this.logs[0].read(index));
    return { records: { length, typed, input: input && this.restore(input, index) }, failures };
  }

  private plainForm(input: InputRecords): { bytes?: Uint8Array; plain: Spooled['input'] } {
    if ('bounds' in input) {
      const { bytes, ...plain } = input;
      return { bytes, plain };
    }
    const detached = input.detach?.();
    if (detached) this.restorers.set(this.logs[0].length, detached.restore);
    return { plain: detached ? { data: detached.data } : spooled(input) };
  }

  private restore(plain: NonNullable<Spooled['input']>, index: number): InputRecords {
    if ('bounds' in plain) return { ...plain, bytes: this.logs[1].read(index) };
    if (!('data' in plain)) return restored(plain);
    this.loan = this.restorers.get(index)!(plain.data);
    return this.loan.next().value;
  }

  /** Frees the records that were read last. */
  endLoan(): void {
    this.loan?.return?.();
  }
}

function spooled(batch: Batch): SpooledBatch {
  const { length, malformed } = batch;
  const each = <T>(read: (row: number) => T): T[] => Array.from({ length }, (_, row) => read(row));
  const names = [...batch.columnNames()];
  const cells = names.map((name) => batch.column(name)).map((column) => column && packed(column.spans(), length));
  const raw = batch.raw && joined(each((row) => batch.raw!(row)));
  const original = batch.original && joined(each((row) => batch.original!(row)));
  const lines = batch.line && new Int32Array(each((row) => batch.line!(row)));
  const stored = batch.stored && new Map(names.map((name) => [name, each((row) => batch.stored!(name, row))]));
  return { length, names, cells, lacking: lackingRows(batch), malformed, lines, raw, original, stored };
}

function restored({ length, names, cells, lacking, malformed, lines, raw, original, stored }: SpooledBatch): Batch {
  const columns = cells.map((spans) => spans && columnOf(spans));
  const batch: Batch = {
    ...{ length, malformed, lineCount: 0, skippedLines: 0 },
    columnNames: () => names,
    column: (name) => columns[matchColumn(name, names)[0] ?? -1],
    cellsAt: (rows) => ownCells(batch, rows, names, lacking),
    ...(lines && { line: (row) => lines[row]! }),
    ...(raw && { raw: (row) => raw.bytes.subarray(raw.ends[row - 1] ?? 0, raw.ends[row]) }),
    ...(original && { original: (row) => original.bytes.subarray(original.ends[row - 1] ?? 0, original.ends[row]) }),
    ...(stored && { stored: (name, row) => stored.get(name)?.[row] ?? null }),
  };
  return batch;
}

function joined(pieces: readonly Uint8Array[]): SpooledBatch['raw'] {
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
