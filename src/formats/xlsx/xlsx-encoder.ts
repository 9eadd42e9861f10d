import { isUtf8 } from 'node:buffer';
import { cellIn, type OutputColumn } from '../../data/column-batch.js';
import { RowgateError } from '../../data/errors.js';
import type { PackedColumn, PackedSchema, PackedTable } from '../../data/packed-column.js';
import { columnLetters } from '../../data/sheet.js';
import type { Encoder, TableEncoder } from '../encoder.js';
import { firstPiece, type SheetRow, WorkbookWriter } from './workbook-writer.js';

/** Writes evidence, in which a text that is too long for a cell goes on past the last column. */
export function xlsxEncoder(columns: readonly OutputColumn[]): Encoder {
  const writer = new WorkbookWriter(
    'Failures',
    columns.map(({ name, type }) => ({ name, style: type === 'text' || type === 'instant' ? 'text' : 'number' })),
  );
  const markOf = (number: number): string => ` [see column ${columnLetters(columns.length + number - 1)}]`;
  const rowOf = (values: readonly (string | number | null)[]): SheetRow => {
    const continued: string[] = [];
    const cells = values.map((value, place) => {
      if (typeof value === 'string') return firstPiece(value, continued, markOf);
      return value !== null && columns[place]!.type === 'instant' ? new Date(value).toISOString() : value;
    });
    return [...cells, ...continued];
  };
  return {
    encode: ({ length, columns }) =>
      writer.add(Array.from({ length }, (_, row) => rowOf(columns.map((data) => cellIn(data, row))))),
    finish: () => writer.finish(),
  };
}

/** Writes typed records in their standard spelling, since a number cell holds only 15 digits, and a date no offset. */
export class SheetEncoder implements TableEncoder {
  private readonly writer: WorkbookWriter;
  private endsInNulls = false;

  constructor(private readonly schema: PackedSchema) {
    this.writer = new WorkbookWriter(
      'Records',
      schema.columns.map(({ name }) => ({ name, style: 'text' })),
    );
  }

  encode({ length, columns }: PackedTable): Uint8Array {
    if (length > 0) this.endsInNulls = columns.every(({ picks }) => picks[length - 1]! < 0);
    return this.writer.add(
      Array.from({ length }, (_, row) => columns.map((column, place) => this.textAt(column, row, place))),
    );
  }

  finish(): Uint8Array {
    if (this.endsInNulls) throw unwritable('the last record is all NULL, and a sheet ends at its last value');
    return this.writer.finish();
  }

  private textAt({ bytes, offsets, picks }: PackedColumn, row: number, place: number): string | null {
    const pick = picks[row]!;
    if (pick < 0) return null;
    const cell = bytes.subarray(offsets![pick], offsets![pick + 1]);
    if (cell.length > 0 && isUtf8(cell)) return Buffer.from(cell).toString();
    const value = cell.length > 0 ? 'half of a surrogate pair' : 'an empty text, which a sheet would read as NULL';
    throw unwritable(`'${this.schema.columns[place]!.name}' has ${value}`);
  }
}

function unwritable(reason: string): RowgateError {
  return new RowgateError(`--typed can't write an .xlsx file: ${reason}. Write to a .jsonl file instead.`, {
    code: 'DESTINATION_FAILED',
  });
}
