import type { Batch, Column, MalformedRecord, RawRecords } from '../data/batch.js';
import { matchColumn } from '../data/column-names.js';
import { ownCells } from '../data/own-cells.js';
import type { TextRow } from '../data/value.js';
import { copyTogether, wordsOf } from '../wasm/arena.js';
import { CR, LF } from './csv/syntax.js';
import type { Decoder } from './input.js';
import { textColumn } from './text-column.js';

/** A batch of a text format as plain data: all that a gate needs to write its records. */
export interface RecordText extends RawRecords {
  readonly lines: Int32Array;
  readonly names: readonly string[];
  readonly malformed: readonly MalformedRecord[];
}

/** It is on loan as the batch is. Undefined unless the records' bytes are the input's own. */
export function recordTextOf(batch: Batch): RecordText | undefined {
  const raw = batch.original ? undefined : batch.rawRecords?.();
  if (raw === undefined) return undefined;
  const lines = batch.lines?.() ?? Int32Array.from({ length: batch.length }, (_, row) => batch.line!(row));
  return { ...raw, lines, names: batch.columnNames(), malformed: batch.malformed };
}

/** A copy that outlasts its batch, with all its arrays in one buffer. */
export function copyRecordText(text: RecordText): RecordText {
  const [bounds, lines, bytes] = copyTogether([text.bounds, text.lines, text.bytes]);
  return { ...text, bounds: wordsOf(bounds!), lines: wordsOf(lines!), bytes: bytes! };
}

/** The records as a batch, which decodes only the cells that it is asked for. */
export function batchOfText(text: RecordText, decoder: Decoder): Batch {
  const { bytes, bounds, stride, lines, names, malformed } = text;
  const raw = (row: number): Uint8Array =>
    bytes.subarray(bounds[row * stride]! - bounds[0]!, bounds[row * stride + 1]! - bounds[0]!);
  const cellsAt = (rows: readonly number[]): TextRow[] => decodeRecords(rows.map(raw), names, decoder);
  let allCells: TextRow[] | undefined;
  const columns = new Map<number, Column>();
  return {
    ...{ length: lines.length, malformed, lineCount: 0, skippedLines: 0, raw, cellsAt },
    rawRecords: () => text,
    line: (row) => lines[row]!,
    columnNames: () => names,
    column(name) {
      const [place] = matchColumn(name, names);
      if (place === undefined) return undefined;
      allCells ??= cellsAt([...lines.keys()]);
      if (!columns.has(place)) columns.set(place, textColumn(allCells.map((cells) => cells[place]!)));
      return columns.get(place);
    },
  };
}

function decodeRecords(records: readonly Uint8Array[], names: readonly string[], decoder: Decoder): TextRow[] {
  const decoded: TextRow[] = [];
  for (let from = 0, to = 1; from < records.length; to++) {
    // Side by side, one record's CR and the next one's LF would be read as a single line end.
    if (to < records.length && !(records[to - 1]!.at(-1) === CR && records[to]![0] === LF)) continue;
    for (const batch of decoder.batches(Buffer.concat(records.slice(from, to)), 1)) {
      for (const cells of ownCells(batch, [...Array(batch.length).keys()], names)) decoded.push(cells);
    }
    from = to;
  }
  if (decoded.length !== records.length) throw new Error(`${records.length} records decoded as ${decoded.length}.`);
  return decoded;
}
