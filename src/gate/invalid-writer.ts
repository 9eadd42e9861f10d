import { deserialize, serialize } from 'node:v8';
import type { Batch } from '../data/batch.js';
import { looseName } from '../data/column-names.js';
import { INTEGER, TEXT } from '../data/data-type.js';
import { distinctNames } from '../data/distinct-names.js';
import { RowgateError } from '../data/errors.js';
import { ownCells } from '../data/own-cells.js';
import type { TextRow } from '../data/value.js';
import { ByteLog } from '../engine/spill/byte-log.js';
import type { Scratch } from '../engine/spill/scratch.js';
import { isStream } from '../export/files/output.js';
import type { Publication } from '../export/publication.js';
import { openRowFile, type RowFile } from '../export/row-file.js';
import type { Input } from '../formats/input.js';
import { writableExtensions, writerOfPath } from '../formats/registry.js';
import type { FailedRule } from './verdicts.js';

/** The columns that are added after the record's own. */
export const REASON_COLUMNS = ['TABLE_PATH', 'LINE_NUMBER', 'RULE_NAMES', 'EXPLANATIONS', 'RAW_RECORD'] as const;

export interface HeldRecord {
  readonly row: number;
  readonly line: number | null;
  readonly failures: readonly FailedRule[];
  /** Its text, if it is malformed. */
  readonly raw: string | null;
}

export interface InvalidWriter {
  begin(input: Input): Promise<void> | void;
  write(batch: Batch, held: readonly HeldRecord[]): Promise<void> | undefined;
  commit(): Promise<void>;
  abort(): Promise<void>;
}

export interface InvalidOptions {
  readonly escapeFormulas: boolean;
  readonly scratch: Scratch;
  readonly publication: Publication;
  readonly declaredColumns: readonly string[];
}

interface Rows {
  /** Each cell's place among the file's columns. */
  readonly places: readonly number[];
  readonly rows: readonly { readonly cells: TextRow; readonly reasons: TextRow }[];
}

export function refuseInvalidPath(path: string): void {
  if (writerOfPath(path) !== undefined || isStream(path)) return;
  throw new RowgateError(
    `Can't tell what format to write ${path} in. Name a ${writableExtensions()} file, or a directory.`,
  );
}

/** Writes held-back records as a table. A later record may bring a new column, so the rows of a file wait for the last. */
export class InvalidTable implements InvalidWriter {
  private readonly names: string[] = [];
  private readonly places = new Map<string, number>();
  private readonly spool: ByteLog | undefined;
  private file: RowFile | undefined;
  private input!: Input;

  constructor(
    private readonly path: string,
    private readonly options: InvalidOptions,
  ) {
    if (isStream(path)) return;
    // So that a path which can't be written is refused now.
    options.publication.openFile(path).abort();
    this.spool = new ByteLog(options.scratch);
  }

  begin(input: Input): void {
    this.input = input;
    if (input.columns)
      this.placesOf(
        input.columns.map(({ name }) => name),
        input.writtenNames,
      );
  }

  async write(batch: Batch, held: readonly HeldRecord[]): Promise<void> {
    if (held.length === 0) return;
    const names = batch.columnNames();
    const places = this.placesOf(names);
    const heldRows = held.map(({ row }) => row);
    const heldCells = batch.cellsAt?.(heldRows) ?? ownCells(batch, heldRows);
    const rows = held.map(({ row, line, failures, raw }, index) => {
      const cells = heldCells[index]!;
      const isCut = cells.some((cell, at) => cell !== null && places[at] === -1);
      const text = raw ?? (isCut ? wholeRecord(batch, row, cells) : null);
      const [rules, explanations] = [failures.map((each) => each.RULE_NAME), failures.map((each) => each.EXPLANATION)];
      return {
        cells,
        reasons: [
          this.input.name,
          line === null ? null : `${line}`,
          JSON.stringify(rules),
          JSON.stringify(explanations),
          text,
        ],
      };
    });
    if (this.spool === undefined) return this.send({ places, rows });
    this.spool.append(serialize({ places, rows } satisfies Rows));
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

  /**
   * Each name's position among the file's columns. It is -1 for a column that appeared after a stream's header was
   * written.
   */
  private placesOf(names: readonly string[], written = names): number[] {
    // Fields of JSON that differ in case are different fields.
    const keys = distinctNames(this.input.columns ? names.map(looseName) : names);
    return keys.map((key, at) => {
      if (!this.places.has(key) && this.file === undefined) this.places.set(key, this.names.push(written[at]!) - 1);
      return this.places.get(key) ?? -1;
    });
  }

  private async open(): Promise<RowFile> {
    if (this.file) return this.file;
    if (!this.input.columns) this.placesOf(this.options.declaredColumns.filter((name) => !name.includes('.')));
    const reasons = distinctNames([...this.names, ...REASON_COLUMNS]).slice(this.names.length);
    const columns = [
      ...this.names.map((name) => ({ name, type: TEXT })),
      ...reasons.map((name, at) => ({ name, type: REASON_COLUMNS[at] === 'LINE_NUMBER' ? INTEGER : TEXT })),
    ];
    this.file = await openRowFile(this.path, columns, this.options);
    return this.file;
  }

  private async send({ places, rows }: Rows): Promise<void> {
    const file = await this.open();
    const spread = (cells: TextRow): TextRow => {
      const row = new Array<string | null>(this.names.length).fill(null);
      for (const [at, place] of places.entries()) if (place >= 0) row[place] = cells[at]!;
      return row;
    };
    file.write(rows.map(({ cells, reasons }) => [...spread(cells), ...reasons]));
    await file.whenReady();
  }
}

function wholeRecord(batch: Batch, row: number, cells: TextRow): string {
  if (batch.raw)
    return Buffer.from(batch.raw(row))
      .toString()
      .replace(/\r?\n$|\r$/, '');
  return JSON.stringify(Object.fromEntries(batch.columnNames().map((name, at) => [name, cells[at]])));
}
