import type { Batch, Column } from '../../data/batch.js';
import { matchColumn } from '../../data/column-names.js';
import { type Arena, withArena } from '../../wasm/arena.js';
import { heap, kernels } from '../../wasm/heap.js';
import type { HeapText, RangeScanner } from '../bytes/file-ranges.js';
import { nextLine, textBatches } from '../bytes/file-ranges.js';
import { requireUtf8 } from '../bytes/require-utf8.js';
import type { Decoder, FileRange } from '../input.js';
import { type ColumnRead, ColumnReader } from './column-reader.js';
import { knownMalformed } from './known-malformed.js';
import { hasPlainRuns, plainRuns } from './plain-runs.js';
import { RecordTable } from './record-table.js';
import { ScannedColumn } from './scanned-column.js';
import { suspicionFinder } from './suspicions.js';
import { type CsvSpec, isScannable } from './syntax.js';

/** A guess at where a record starts is taken if that record fits the header, and most of this many do. */
const TRIAL_RECORDS = 4;
const MOST_TRIALS = 64;

export async function createCsvDecoder(spec: CsvSpec): Promise<Decoder> {
  const general = isScannable(spec.syntax) ? undefined : await import('./general-reader.js');
  const usual = new Map<string, ColumnRead>();
  const table = new RecordTable(spec);
  const suspicions = suspicionFinder(table);
  const places = new Map<string, number | undefined>(spec.names.map((name, index) => [name, index]));
  const placeOf = (name: string): number | undefined => {
    if (!places.has(name)) places.set(name, matchColumn(name, spec.names)[0]);
    return places.get(name);
  };
  const batchOf = (arena: Arena, reader: ColumnReader): Batch => {
    const columnAt = general?.readWithCsvParse(table) ?? ((index) => new ScannedColumn(table, arena, reader, index));
    const columns = new Map<number, Column>();
    return {
      length: table.length,
      malformed: spec.isRewritten ? table.malformed.map(knownMalformed) : table.malformed,
      lineCount: table.lineCount,
      // Blank lines keep a rewritten record on its line, and are not the input's own.
      skippedLines: spec.isRewritten ? 0 : table.skippedLines,
      columnNames: () => spec.names,
      column(name): Column | undefined {
        const place = placeOf(name);
        if (place === undefined) return undefined;
        if (!columns.has(place)) columns.set(place, columnAt(place));
        return columns.get(place);
      },
      suspicions,
      line: (row) => table.line(row),
      ...(kernels() && { lines: () => table.lines(arena) }),
      raw: (row) => table.raw(row),
      rawRecords: () => table.rawRecords(),
      ...(hasPlainRuns(spec) && { plainRuns: plainRuns(table, placeOf, arena) }),
    };
  };
  const scanner: RangeScanner = {
    guessStart: (text) => guessStart(table, text),
    scan(text, mostRecords, line, arena) {
      const reader = new ColumnReader(table, arena, usual);
      const end = table.load(text, mostRecords, line, arena, () => reader.catchUp());
      requireUtf8(table.bytes.subarray(text.start, end), spec.name, line);
      return { batch: batchOf(arena, reader), end };
    },
  };
  return {
    isText: true,
    batches: (block, line) => textBatches(scanner, block as Uint8Array | FileRange, spec.file, line),
  };
}

/** A line may start inside a quoted field. What follows such a line seldom fits the header. */
function guessStart(table: RecordTable, text: HeapText): number {
  const { bytes } = heap();
  const first = nextLine(bytes, text.start - 1, text.end);
  for (let start = first, trial = 0; start < text.stop && trial < MOST_TRIALS; trial++) {
    withArena((arena) => table.load({ ...text, start }, TRIAL_RECORDS, 1, arena));
    if (table.length > 0 && table.malformed[0]?.row !== 0 && table.malformed.length * 2 < table.length) return start;
    start = nextLine(bytes, start, text.end);
  }
  return first;
}
