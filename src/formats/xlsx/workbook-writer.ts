import { constants, deflateRawSync } from 'node:zlib';
import { Zip, ZipPassThrough } from 'fflate';
import { RowgateError } from '../../data/errors.js';
import { columnLetters } from '../../data/sheet.js';
import {
  type CellStyle,
  escapeXml,
  MAIN_NAMESPACE,
  SHEET_PART,
  STYLE_NUMBERS,
  workbookParts,
  XML_START,
} from './workbook-parts.js';

// Excel's limits. The header takes one row.
const MOST_ROWS = 2 ** 20 - 1;
const MOST_COLUMNS = 2 ** 14;
export const LONGEST_CELL = 32_767;
/** It leaves room for the mark that leads to the next piece. */
const PIECE_LENGTH = LONGEST_CELL - 40;
const LONGEST_NOTE = 255;
const TALLEST_ROW = 409;

/** Notes are held until the sheet ends, and Excel opens a sheet with many of them slowly. */
const MOST_NOTES = 10_000;
/** A part of a zip file without the Zip64 extension. */
const MOST_BYTES = 2 ** 32 - 2 ** 24;
const PUSH_LENGTH = 2 ** 20;
const LINE_POINTS = 15;
const [NARROWEST, WIDEST] = [10, 40];

export interface SheetColumn {
  readonly name: string;
  /** Of its cells, unless they have their own. */
  readonly style: CellStyle;
  /** In characters. Default: what the first rows need. */
  readonly width?: number;
  readonly note?: string;
}

type CellValue = string | number | null;

export interface MarkedCell {
  readonly value: CellValue;
  readonly style: CellStyle;
  /** It is shown while the cell is selected. */
  readonly note: string;
}

/** Any cells past the last column are texts with no heading. */
export type SheetRow = readonly (CellValue | MarkedCell)[];

/** A part of the zip file, compressed by zlib, which is faster than fflate's own JavaScript. */
class DeflatedPart extends ZipPassThrough {
  override compression = 8;
  /** The same rows give the same bytes. */
  override mtime = new Date(2000, 0, 1);

  protected override process(bytes: Uint8Array, isLast: boolean): void {
    const finishFlush = isLast ? constants.Z_FINISH : constants.Z_SYNC_FLUSH;
    this.ondata(null, deflateRawSync(bytes, { level: 2, finishFlush }), isLast);
  }
}

/**
 * Writes a workbook of one sheet as its rows come, and keeps none of them. A text is always an inline string, which no
 * spreadsheet runs as a formula.
 */
export class WorkbookWriter {
  private readonly zip: Zip;
  private readonly sheet = new DeflatedPart(SHEET_PART);
  private readonly letters: readonly string[];
  private readonly notes: string[] = [];
  private readonly written: Uint8Array[] = [];
  private xml = '';
  private size = 0;
  /** The last that has been written. */
  private row = 0;

  constructor(
    name: string,
    private readonly columns: readonly SheetColumn[],
  ) {
    requireWidth(columns.length);
    this.letters = columns.map((_, index) => columnLetters(index));
    this.zip = new Zip((error, bytes) => {
      if (error) throw error;
      this.written.push(bytes);
    });
    for (const [path, xml] of Object.entries(workbookParts(name))) {
      const part = new DeflatedPart(path);
      this.zip.add(part);
      part.push(Buffer.from(XML_START + xml), true);
    }
    this.zip.add(this.sheet);
  }

  /** Gives the file's next bytes. */
  add(rows: readonly SheetRow[]): Uint8Array {
    if (this.row === 0 && rows.length > 0) this.begin(rows);
    requireRoom(this.row - 1 + rows.length);
    for (const row of rows) this.addRow(row);
    return Buffer.concat(this.written.splice(0));
  }

  finish(): Uint8Array {
    if (this.row === 0) this.begin([]);
    const { notes } = this;
    this.xml +=
      `</sheetData>${notes.length > 0 ? `<dataValidations count="${notes.length}">${notes.join('')}</dataValidations>` : ''}` +
      '<pageSetup orientation="landscape" fitToHeight="0"/>' +
      `<ignoredErrors><ignoredError sqref="A1:${this.letters.at(-1)}${this.row}" numberStoredAsText="1"/></ignoredErrors></worksheet>`;
    this.push(true);
    this.zip.end();
    return Buffer.concat(this.written.splice(0));
  }

  private begin(firstRows: readonly SheetRow[]): void {
    const widths = this.columns.map(({ name, style, width }, index) => {
      const longest = firstRows.reduce(
        (most, row) => Math.max(most, `${cellValue(row[index]) ?? ''}`.length),
        name.length,
      );
      const fitting = width ?? Math.min(Math.max(longest + 3, NARROWEST), WIDEST);
      const below = STYLE_NUMBERS[style === 'text' ? style : 'number'];
      return `<col min="${index + 1}" max="${index + 1}" width="${fitting}" style="${below}" customWidth="1"/>`;
    });
    this.xml =
      `${XML_START}<worksheet xmlns="${MAIN_NAMESPACE}"><sheetPr><pageSetUpPr fitToPage="1"/></sheetPr>` +
      '<sheetViews><sheetView workbookViewId="0"><pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>' +
      `<cols>${widths.join('')}</cols><sheetData>`;
    this.addRow(
      this.columns.map(({ name, style, note = '' }) => ({
        value: name,
        style: style === 'remark' ? 'remark heading' : 'heading',
        note,
      })),
    );
  }

  private addRow(cells: SheetRow): void {
    const row = ++this.row;
    const lines = this.linesOf(cells);
    const height = lines > 1 ? ` ht="${Math.min(lines * LINE_POINTS, TALLEST_ROW)}" customHeight="1"` : '';
    this.xml += `<row r="${row}"${height}>`;
    requireWidth(cells.length);
    for (const [index, cell] of cells.entries()) {
      const usual = this.columns[index]?.style ?? 'text';
      if (cell === null && usual !== 'remark') continue;
      const reference = (this.letters[index] ?? columnLetters(index)) + row;
      const isMarked = typeof cell === 'object' && cell !== null;
      if (isMarked && cell.note !== '') this.addNote(reference, cell.note);
      const style = STYLE_NUMBERS[isMarked ? cell.style : usual];
      this.xml += `<c r="${reference}" s="${style}"${cellContent(cellValue(cell), reference)}`;
    }
    this.xml += '</row>';
    if (this.xml.length >= PUSH_LENGTH) this.push(false);
  }

  /** About how many lines a row's remarks wrap to. Not every spreadsheet fits a row to its text by itself. */
  private linesOf(cells: SheetRow): number {
    let most = 1;
    for (const [index, { style, width }] of this.columns.entries()) {
      const cell = cells[index];
      if (style !== 'remark' || width === undefined || typeof cell !== 'string') continue;
      most = Math.max(
        most,
        cell.split('\n').reduce((sum, line) => sum + Math.ceil(line.length / width), 0),
      );
    }
    return most;
  }

  private addNote(reference: string, note: string): void {
    if (this.notes.length === MOST_NOTES) return;
    const prompt = escapeXml(note.length > LONGEST_NOTE ? `${startOf(note, LONGEST_NOTE - 1)}…` : note);
    this.notes.push(`<dataValidation allowBlank="1" showInputMessage="1" prompt="${prompt}" sqref="${reference}"/>`);
  }

  private push(isLast: boolean): void {
    const bytes = Buffer.from(this.xml);
    this.xml = '';
    this.size += bytes.length;
    if (this.size > MOST_BYTES) throw tooLarge('4 GB of text');
    this.sheet.push(bytes, isLast);
  }
}

function cellValue(cell: SheetRow[number] | undefined): CellValue {
  return typeof cell === 'object' && cell !== null ? cell.value : (cell ?? null);
}

function cellContent(value: CellValue, reference: string): string {
  if (value === null) return '/>';
  if (typeof value === 'number') return `><v>${value}</v></c>`;
  if (value.length > LONGEST_CELL) throw tooLarge(`32,767 characters in a cell, as ${reference} would need`);
  return ` t="inlineStr"><is><t xml:space="preserve">${escapeXml(value)}</t></is></c>`;
}

function requireWidth(columns: number): void {
  if (columns > MOST_COLUMNS) throw tooLarge(`${MOST_COLUMNS.toLocaleString('en-US')} columns`);
}

/** Throws if a sheet can't hold this many rows below its header. */
export function requireRoom(rows: number): void {
  if (rows > MOST_ROWS) throw tooLarge(`${MOST_ROWS.toLocaleString('en-US')} rows below its header`);
}

/** At most so many UTF-16 units, and no half of a surrogate pair. */
export function startOf(text: string, length: number): string {
  return text.slice(0, text.codePointAt(length - 1)! > 0xffff ? length - 1 : length);
}

/**
 * As much of a text as one cell holds. The rest is added to `continued`, each piece leading to the next.
 * @param markOf Says where the piece of that number in `continued` is. They count from 1.
 */
export function firstPiece(
  text: string | null,
  continued: string[],
  markOf: (number: number) => string,
): string | null {
  if (text === null || text.length <= LONGEST_CELL) return text;
  const pieces: string[] = [];
  for (let at = 0; at < text.length; at += pieces.at(-1)!.length) pieces.push(startOf(text.slice(at), PIECE_LENGTH));
  const [first, ...rest] = pieces.map((piece, index) =>
    index === pieces.length - 1 ? piece : piece + markOf(continued.length + index + 1),
  );
  continued.push(...rest);
  return first!;
}

function tooLarge(limit: string): RowgateError {
  return new RowgateError(
    `A sheet of an .xlsx file can't hold more than ${limit}. Write to a .csv or .parquet file instead.`,
    { code: 'DESTINATION_FAILED' },
  );
}
