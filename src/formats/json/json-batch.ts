import { type Aliases, withDeclaredNames } from '../../data/aliases.js';
import type { Batch, Column, MalformedRecord, RawRecords } from '../../data/batch.js';
import { rawRecordsIn } from '../../data/batch.js';
import type { Arena } from '../../wasm/arena.js';
import { ROW_BYTES, ROW_END } from '../../wasm/assembly/json/codes.js';
import { heap } from '../../wasm/heap.js';
import { type Refinements, refineColumn } from '../columnar/refine-column.js';
import type { FoundKey } from './json-column.js';
import { findCells, jsonColumn } from './json-column.js';
import { type KeyMatch, Keys } from './keys.js';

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
    private readonly settings: { readonly reading: Refinements; readonly aliases?: Aliases | undefined },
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
      this.columns.set(name, column && refineColumn(column, this.length, this.settings.reading));
    }
    return this.columns.get(name);
  }

  jsonFields(names: readonly string[]): (Column | undefined)[] {
    const found = this.findKeys(
      names.map((name) => this.keys().at([name])),
      false,
    );
    return names.map((name, place) => jsonColumn(name, found[place]!, this.records.arena));
  }

  textUnder(keys: readonly string[], row: number): string | null {
    const matches = this.keys().at(keys);
    const [match] = matches;
    if (!match) return null;
    if (!this.columnsByKey.has(match.key))
      this.columnsByKey.set(match.key, jsonColumn(keys.join('.'), this.findKeys([matches])[0]!, this.records.arena));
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
      return withDeclaredNames(JSON.parse(text.slice(Math.max(text.indexOf('{'), 0))), this.settings.aliases);
    } catch {
      return undefined;
    }
  }

  private findColumns(names: readonly string[]): void {
    const found = this.findKeys(names.map((name) => this.keys().match(name)));
    for (const [place, name] of names.entries()) this.found.set(name, found[place]!);
  }

  /** Of each list of keys, those that some row has, with their cells. */
  private findKeys(lists: readonly (readonly KeyMatch[])[], compacts = true): FoundKey[][] {
    const { rows, arena } = this.records;
    const found = findCells(lists.flat(), rows, this.length, arena, compacts);
    let end = 0;
    return lists.map(({ length }) => {
      end += length;
      return found.slice(end - length, end).filter((key) => key !== undefined);
    });
  }

  private recordBytes(row: number): Buffer {
    const { bytes, words } = heap();
    const at = this.records.rows + row * ROW_BYTES;
    return bytes.subarray(words[at >> 2], words[(at + ROW_END) >> 2]);
  }

  private keys(): Keys {
    this.knownKeys ??= new Keys(this.records.rootKey, this.records.hasStrayKeys, this.settings.aliases);
    return this.knownKeys;
  }
}
