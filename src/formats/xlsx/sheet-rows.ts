import { type ErrorCode, RowgateError } from '../../data/errors.js';
import { columnIndex, columnLetters } from '../../data/sheet.js';
import type { Archive } from './archive.js';
import { type MergedRange, mergedRange } from './merged-cells.js';
import { numberText } from './number-formats.js';
import type { Row } from './sheet-csv.js';
import type { Sheet, Workbook } from './workbook.js';
import { type Attributes, isCellText, unescapeText, type XmlVisitor } from './xml-part.js';

const LAST_ROW = 2 ** 20;

/** Collects a sheet's rows as its XML goes by. */
export class SheetRows implements XmlVisitor {
  /** The reader takes them from here. */
  readonly rows: Row[] = [];
  readonly merged: MergedRange[] = [];
  private row = 0;
  private rowSize = 0;
  private cells: (string | undefined)[] = [];
  private column = -1;
  private cell: Attributes = {};
  private stored = '';
  private hasFormula = false;

  constructor(
    private readonly archive: Archive,
    private readonly workbook: Workbook,
    private readonly sheet: Sheet,
    private readonly decimal: string,
  ) {}

  open(name: string, attributes: Attributes, parent: string | undefined): void {
    if (name === 'c' && parent === 'row') {
      const column = attributes.r === undefined ? this.column + 1 : columnIndex(attributes.r);
      if (column <= this.column) throw new Error(`the cells of row ${this.row} are out of order`);
      [this.column, this.cell, this.stored, this.hasFormula] = [column, attributes, '', false];
    } else if (name === 'f') this.hasFormula = true;
    else if (name === 'mergeCell') this.merged.push(mergedRange(attributes.ref ?? ''));
    else if (name === 'row' && parent === 'sheetData') {
      const row = Number(attributes.r ?? this.row + 1);
      if (!Number.isInteger(row) || row <= this.row) throw new Error(`the row after row ${this.row} is out of order`);
      if (row - this.row > LAST_ROW) throw new Error(`row ${row} lies outside any sheet`);
      [this.row, this.rowSize, this.cells, this.column] = [row, 0, [], -1];
    }
  }

  text(text: string, within: string | undefined, parent: string | undefined): void {
    if ((within === 'v' && this.cell.t !== 'inlineStr') || isCellText(within, parent)) this.stored += text;
  }

  close(name: string): void {
    if (name === 'c') this.keep(this.cellText());
    else if (name === 'row' && this.cells.length > 0) {
      this.rows.push({ number: this.row, cells: this.cells });
      this.cells = [];
    }
  }

  private keep(text: string): void {
    if (text === '') return;
    const { columns, recordBytes } = this.archive.limits;
    this.rowSize += text.length;
    if (this.column >= columns)
      this.refuse(
        `its row has more than ${columns} columns. If that is intended, raise --max-columns`,
        'INPUT_TOO_LARGE',
      );
    if (this.rowSize > recordBytes) {
      this.refuse(
        `its row is longer than ${recordBytes} bytes. If that is intended, raise --max-record-size`,
        'INPUT_TOO_LARGE',
      );
    }
    this.cells[this.column] = text;
  }

  private cellText(): string {
    const { stored, workbook } = this;
    const { t: type = 'n', s: style = 0 } = this.cell;
    if (stored === '') {
      if (this.hasFormula && type !== 'str') {
        this.refuse('a formula has no saved result. Open the workbook in a spreadsheet program and save it again');
      }
      return '';
    }
    if (type === 'n') {
      const options = { date1904: workbook.date1904, decimal: this.decimal };
      return numberText(stored, workbook.styles[Number(style)] ?? { kind: 'number' }, options);
    }
    if (type === 'b') return String(stored === '1' || stored === 'true');
    if (type === 'd') return stored.replace('T', ' ');
    if (type !== 's') return unescapeText(stored);
    const shared = workbook.strings.at(Number(stored));
    if (shared === undefined) throw new Error(`row ${this.row} refers to a string that is missing`);
    return shared;
  }

  private refuse(problem: string, code: ErrorCode = 'INPUT_INVALID'): never {
    const cell = columnLetters(this.column) + this.row;
    throw new RowgateError(`${this.archive.name}, sheet ${JSON.stringify(this.sheet.name)} cell ${cell}: ${problem}.`, {
      code,
      file: this.archive.name,
      sheet: this.sheet.name,
      line: this.row,
    });
  }
}
