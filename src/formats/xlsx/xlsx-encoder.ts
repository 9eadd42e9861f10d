import { isUtf8 } from 'node:buffer';
import { cellIn, type OutputColumn } from '../../data/column-batch.js';
import { RowgateError } from '../../data/errors.js';
import type { PackedColumn, PackedSchema, PackedTable } from '../../data/packed-column.js';
import type { Encoder, TableEncoder } from '../encoder.js';
import { cutToCell, WorkbookWriter } from './workbook-writer.js';

/** Writes evidence, in which a text that is too long for a cell is cut so that its row is kept. */
export function xlsxEncoder(columns: readonly OutputColumn[]): Encoder {
  const writer = new WorkbookWriter(
    'Failures',
    columns.map(({ name, type }) => ({ name, style: type === 'text' || type === 'instant' ? 'text' : 'number' })),
  );
  const cellOf = (value: string | number | null, place: number): string | number | null => {
    if (typeof value === 'string') return cutToCell(value);
    return value !== null && columns[place]!.type === 'instant' ? new Date(value).toISOString() : value;
  };
  return {
    encode: (batch) =>
      writer.add(
        Array.from({ length: batch.length }, (_, row) =>
          batch.columns.map((data, place) => cellOf(cellIn(data, row), place)),
        ),
      ),
    finish: () => writer.finish(),
  };
}

/** Writes typed records in their standard spelling, since a number cell holds only 15 digits, and a date no offset. */
export class SheetEncoder implements TableEncoder {
  private readonly writer: WorkbookWriter;

  constructor(private readonly schema: PackedSchema) {
    this.writer = new WorkbookWriter(
      'Records',
      schema.columns.map(({ name }) => ({ name, style: 'text' })),
    );
  }

  encode({ length, columns }: PackedTable): Uint8Array {
    return this.writer.add(
      Array.from({ length }, (_, row) => columns.map((column, place) => this.textAt(column, row, place))),
    );
  }

  finish(): Uint8Array {
    return this.writer.finish();
  }

  private textAt({ bytes, offsets, picks }: PackedColumn, row: number, place: number): string | null {
    const pick = picks[row]!;
    if (pick < 0) return null;
    const cell = bytes.subarray(offsets![pick], offsets![pick + 1]);
    if (cell.length > 0 && isUtf8(cell)) return Buffer.from(cell).toString();
    const value = cell.length > 0 ? 'half of a surrogate pair' : 'an empty text, which a sheet would read as NULL';
    throw new RowgateError(
      `--typed can't write an .xlsx file: '${this.schema.columns[place]!.name}' has ${value}. Write to a .jsonl file instead.`,
      { code: 'DESTINATION_FAILED' },
    );
  }
}
