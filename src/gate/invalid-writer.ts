import { deserialize, serialize } from 'node:v8';
import { type Aliases, withDeclaredNames } from '../data/aliases.js';
import type { Batch } from '../data/batch.js';
import { looseName, matchColumn } from '../data/column-names.js';
import { distinctNames } from '../data/distinct-names.js';
import { RowgateError } from '../data/errors.js';
import { ownCells } from '../data/own-cells.js';
import type { TextRow } from '../data/value.js';
import { ByteLog } from '../engine/spill/byte-log.js';
import type { Scratch } from '../engine/spill/scratch.js';
import { isStream } from '../export/files/output.js';
import type { Publication } from '../export/publication.js';
import type { Input } from '../formats/input.js';
import { writableExtensions, writerOfPath } from '../formats/registry.js';
import { HeldNestedColumns } from './held-nested-columns.js';
import type { HeldRecord, HeldRow, InvalidFile, InvalidLayout, OwnColumn } from './invalid-layout.js';

/** So few rows, as objects, are garbage before the collector would move them to the old generation. */
const ROWS_PER_CHUNK = 1024;

export interface InvalidWriter {
  begin(input: Input): Promise<void> | void;
  write(batch: Batch, held: readonly HeldRecord[]): Promise<void> | undefined;
  commit(): Promise<void>;
  abort(): Promise<void>;
}

export interface InvalidOptions {
  readonly scratch: Scratch;
  readonly publication: Publication;
  readonly declaredColumns: readonly string[];
  readonly aliases: Aliases | undefined;
  /** The table's decimal mark. */
  readonly decimal: string;
  /** Those that are declared as text. A number there is its spelling. */
  readonly textColumns: readonly string[];
}

interface Rows {
  /** Each cell's place among the file's columns. */
  readonly places: readonly number[];
  readonly rows: readonly HeldRow<unknown>[];
  /** As `HeldNestedColumns` gives them. */
  readonly stored: ReadonlyMap<number, TextRow>;
}

export function refuseInvalidPath(path: string): void {
  if (writerOfPath(path) !== undefined || isStream(path)) return;
  throw new RowgateError(
    `Can't tell what format to write ${path} in. Name a ${writableExtensions()} file, or a directory.`,
  );
}

/** Writes held-back records as a table. A later record may bring a new column, so the rows of a file wait for the last. */
export class InvalidTable implements InvalidWriter {
  private readonly columns: OwnColumn[] = [];
  private readonly places = new Map<string, number>();
  private readonly spool: ByteLog | undefined;
  private readonly nested: HeldNestedColumns;
  private file: InvalidFile<unknown> | undefined;
  private partCount = 0;
  /** Of the current part, so far. */
  private records = 0;
  private input!: Input;

  constructor(
    path: string,
    private readonly layout: InvalidLayout,
    private readonly options: InvalidOptions,
  ) {
    this.nested = new HeldNestedColumns(path);
    // So that a path which can't be written is refused now.
    if (!isStream(path)) options.publication.openFile(path).abort();
    if (!isStream(path) || layout.needsAllRecords) this.spool = new ByteLog(options.scratch);
  }

  begin(input: Input): void {
    [this.input, this.records] = [input, 0];
    this.partCount++;
    const names = input.columns?.map(({ name }) => name) ?? [];
    this.nested.begin(input, this.placesOf(names, input.writtenNames));
  }

  async write(batch: Batch, held: readonly HeldRecord[]): Promise<void> {
    const before = this.records;
    this.records += batch.length;
    for (let from = 0; from < held.length; from += ROWS_PER_CHUNK)
      await this.add(batch, held.slice(from, from + ROWS_PER_CHUNK), before);
  }

  /** @param before How many records of the part came before the batch. */
  private async add(batch: Batch, held: readonly HeldRecord[], before: number): Promise<void> {
    const names = batch.columnNames();
    const places = this.placesOf(names);
    const heldRows = held.map(({ row }) => row);
    const heldCells = batch.cellsAt?.(heldRows) ?? ownCells(batch, heldRows);
    const rows = held.map((record, index) => {
      const { row, line, failures } = record;
      const cells = this.inNotation(heldCells[index]!, batch, record);
      const isCut = cells.some((cell, at) => cell !== null && places[at] === -1);
      const raw = record.raw ?? (isCut ? wholeRecord(batch, row, cells) : null);
      const placed = { row, line, failures, raw, cells, path: this.input.name, number: before + row + 1 };
      return { cells, reasons: this.layout.reasonsOf(placed) };
    });
    const stored = this.nested.storedCells(batch, heldRows, places);
    if (this.spool === undefined) return this.send({ places, rows, stored });
    this.spool.append(serialize({ places, rows, stored } satisfies Rows));
    this.options.scratch.rebalance();
  }

  async commit(): Promise<void> {
    for (let chunk = 0; this.spool && chunk < this.spool.length; chunk++)
      await this.send(deserialize(this.spool.read(chunk)));
    await (await this.open()).commit();
  }

  async abort(): Promise<void> {
    await this.file?.abort();
  }

  /** A number of JSON or of a typed file becomes text here, which the table's options must read as the same number. */
  private inNotation(cells: TextRow, batch: Batch, { row, raw }: HeldRecord): TextRow {
    const { decimal, textColumns, aliases } = this.options;
    if (decimal === '.' || raw !== null) return cells;
    const { columns } = this.input;
    const fields = columns
      ? undefined
      : withDeclaredNames<Record<string, unknown>>(JSON.parse(wholeRecord(batch, row, cells).trim()), aliases);
    return batch.columnNames().map((name, at) => {
      if (matchColumn(name, textColumns).length > 0) return cells[at]!;
      const isNumber = fields
        ? typeof fields[name] === 'number'
        : ['decimal', 'float'].includes(columns![at]!.type.kind);
      return isNumber ? (cells[at]?.replace('.', decimal) ?? null) : cells[at]!;
    });
  }

  /**
   * Each name's position among the file's columns. It is -1 for a column that appeared after a stream's header was
   * written.
   */
  private placesOf(names: readonly string[], written = names): number[] {
    // Fields of JSON that differ in case are different fields.
    const keys = distinctNames(this.input.columns ? names.map(looseName) : names);
    return keys.map((key, at) => {
      if (!this.places.has(key) && this.file === undefined)
        this.places.set(key, this.columns.push({ name: names[at]!, written: written[at]! }) - 1);
      return this.places.get(key) ?? -1;
    });
  }

  private async open(): Promise<InvalidFile<unknown>> {
    if (this.file) return this.file;
    const isLacking = (name: string): boolean => !name.includes('.') && matchColumn(name, this.columns).length === 0;
    if (!this.input.columns) this.placesOf(this.options.declaredColumns.filter(isLacking));
    const columns = this.columns.map((column, place) => ({ ...column, nested: this.nested.typeAt(place) }));
    this.file = await this.layout.open(columns, this.partCount);
    return this.file;
  }

  private async send({ places, rows, stored }: Rows): Promise<void> {
    const file = await this.open();
    const nested = [...stored].filter(([place]) => this.nested.typeAt(place));
    const spread = (cells: TextRow, index: number): TextRow => {
      const row = new Array<string | null>(this.columns.length).fill(null);
      for (const [at, place] of places.entries()) if (place >= 0) row[place] = cells[at]!;
      for (const [place, column] of nested) row[place] = column[index]!;
      return row;
    };
    await file.write(rows.map(({ cells, reasons }, index) => ({ cells: spread(cells, index), reasons })));
  }
}

function wholeRecord(batch: Batch, row: number, cells: TextRow): string {
  if (batch.raw)
    return Buffer.from(batch.raw(row))
      .toString()
      .replace(/\r?\n$|\r$/, '');
  return JSON.stringify(Object.fromEntries(batch.columnNames().map((name, at) => [name, cells[at]])));
}
