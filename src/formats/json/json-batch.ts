import type { Batch, Column, MalformedRecord, RawRecords } from '../../data/batch.js';
import { rawRecordsIn } from '../../data/batch.js';
import type { Arena } from '../../wasm/arena.js';
import { ROW_BYTES, ROW_END } from '../../wasm/assembly/json/codes.js';
import { heap } from '../../wasm/heap.js';
import { type Refinements, refineColumn } from '../columnar/refine-column.js';
import type { FoundKey } from './json-column.js';
import { findCells, jsonColumn } from './json-column.js';
import { Keys } from './keys.js';

/** What the scanner found. Its addresses lie in `arena`, which takes the batch's columns too. */
export interface ScannedRecords extends Pick<Batch, 'malformed' | 'lineCount' | 'skippedLines'> {
  readonly arena: Arena;
  readonly rows: number;
  /** The line of each row. */
  readonly lines: Int32Array;
  readonly rootKey: number;
  /** Only the keys that are marked belong to a row. */
  readonly hasStrayKeys: boolean;
}

export class JsonBatch implements Batch {
  readonly length: number;
  readonly malformed: readonly MalformedRecord[];
  readonly lineCount: number;
  readonly skippedLines: number;
  private readonly columns = new Map<string, Column | undefined>();
  private readonly found = new Map<string, FoundKey[]>();
  private readonly columnsByKey = new Map<number, Column | undefined>();
  private knownKeys: Keys | undefined;

  /** @param usualNames The columns that were asked of earlier batches. They are read together, and this batch adds its own. */
  constructor(
    private readonly records: ScannedRecords,
    private readonly reading: Refinements,
    private readonly usualNames: Set<string>,
  ) {
    this.length = records.lines.length;
    this.malformed = records.malformed;
    this.lineCount = records.lineCount;
    this.skippedLines = records.skippedLines;
  }

  columnNames(): readonly string[] {
    return this.keys().topLevelNames();
  }

  column(name: string): Column | undefined {
    if (!this.columns.has(name)) {
      this.usualNames.add(name);
      if (!this.found.has(name)) this.findColumns(this.found.size === 0 ? [...this.usualNames] : [name]);
      const column = jsonColumn(name, this.found.get(name)!, this.records.arena);
      this.columns.set(name, column && refineColumn(column, this.length, this.reading));
    }
    return this.columns.get(name);
  }

  jsonFields(names: readonly string[]): (Column | undefined)[] {
    const { rows, arena } = this.records;
    const keys = this.keys().topLevelKeys();
    const matches = names.flatMap((name) => keys.get(name) ?? []);
    const found = findCells(matches, rows, this.length, arena, false).filter((key) => key !== undefined);
    const columns = new Map(found.map((key) => [key.match.path, jsonColumn(key.match.path, [key], arena)]));
    return names.map((name) => columns.get(name));
  }

  textUnder(keys: readonly string[], row: number): string | null {
    const match = this.keys().at(keys);
    if (!match) return null;
    if (!this.columnsByKey.has(match.key)) {
      const { rows, arena } = this.records;
      const [found] = findCells([match], rows, this.length, arena);
      this.columnsByKey.set(match.key, found && jsonColumn(match.path, [found], arena));
    }
    return this.columnsByKey.get(match.key)?.text(row) ?? null;
  }

  line(row: number): number {
    return this.records.lines[row]!;
  }

  lines(): Int32Array {
    return this.records.lines;
  }

  raw(row: number): Uint8Array {
    return this.recordBytes(row);
  }

  rawRecords(): RawRecords | undefined {
    const { bytes, buffer } = heap();
    const stride = ROW_BYTES / 4;
    return rawRecordsIn(bytes, new Int32Array(buffer, this.records.rows, this.length * stride), stride);
  }

  document(row: number): unknown {
    const text = this.recordBytes(row).toString();
    try {
      return JSON.parse(text.slice(Math.max(text.indexOf('{'), 0)));
    } catch {
      return undefined;
    }
  }

  private findColumns(names: readonly string[]): void {
    const { rows, arena } = this.records;
    const matches = names.map((name) => this.keys().match(name));
    const found = findCells(matches.flat(), rows, this.length, arena);
    let at = 0;
    for (const [place, { length }] of matches.entries()) {
      this.found.set(
        names[place]!,
        found.slice(at, at + length).filter((key) => key !== undefined),
      );
      at += length;
    }
  }

  private recordBytes(row: number): Buffer {
    const { bytes, words } = heap();
    const at = this.records.rows + row * ROW_BYTES;
    return bytes.subarray(words[at >> 2], words[(at + ROW_END) >> 2]);
  }

  private keys(): Keys {
    this.knownKeys ??= new Keys(this.records.rootKey, this.records.hasStrayKeys);
    return this.knownKeys;
  }
}
