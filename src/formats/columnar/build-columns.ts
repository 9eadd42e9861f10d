// From the package's root: Arrow's modules form a circle that breaks when a bundle enters it elsewhere.

import {
  Data,
  type DataType,
  Field,
  Int32,
  Int64,
  makeData,
  RecordBatch,
  Schema,
  Struct,
  Table,
  TimestampMillisecond,
  Utf8,
} from 'apache-arrow';
import type { ColumnBatch, TextData } from '../../data/column-batch.js';
import { cellIn, isPresent, nullBitmapOf, textData } from '../../data/column-batch.js';
import type { OutputSchema } from '../encoder.js';

export const ARROW_TYPES = {
  text: new Utf8(),
  instant: new TimestampMillisecond('UTC'),
  integer: new Int32(),
  bigint: new Int64(),
};

export function tableOf(schema: Schema, length: number, children: Data[]): Table {
  const data = makeData({ type: new Struct(schema.fields), length, nullCount: 0, children });
  return new Table(schema, new RecordBatch(schema, data));
}

export function arrowSchema({ columns, metadata }: OutputSchema): Schema {
  return new Schema(
    columns.map(({ name, type }) => new Field(name, ARROW_TYPES[type], true)),
    new Map(metadata),
  );
}

/** Text columns keep their buffers. Dictionaries are written out, since the schema has none. */
export function arrowTable(schema: Schema, { length, columns }: ColumnBatch): Table {
  const children = columns.map((data, place) => {
    const { type } = schema.fields[place]!;
    if (data.kind === 'text') return utf8Data(data, length);
    const cells = Array.from({ length }, (_, row) => cellIn(data, row));
    return type === ARROW_TYPES.text
      ? utf8Data(textData(cells as (string | null)[]), length)
      : integerData(cells as (number | null)[], type);
  });
  return tableOf(schema, length, children);
}

export function utf8Data({ offsets, bytes, nulls }: TextData, length: number): Data {
  let nullCount = 0;
  for (let row = 0; nulls && row < length; row++) if (!isPresent(nulls, row)) nullCount++;
  // Bits past the last row are cleared, so that equal rows give equal bytes.
  const nullBitmap =
    nullCount > 0 ? nulls!.map((byte, at) => byte & (2 ** Math.min(8, length - at * 8) - 1)) : undefined;
  return makeData({ type: ARROW_TYPES.text, length, valueOffsets: offsets, data: bytes, nullCount, nullBitmap });
}

/** The cells are safe integers. Storing their halves avoids making a BigInt of each. */
function integerData(cells: readonly (number | null)[], type: DataType): Data {
  const words = type === ARROW_TYPES.integer ? 1 : 2;
  const data = new Int32Array(cells.length * words);
  for (let row = 0; row < cells.length; row++) {
    const value = cells[row] ?? 0;
    data[row * words] = value;
    if (words === 2) data[row * words + 1] = Math.floor(value / 2 ** 32);
  }
  const { nullCount, nullBitmap } = validityOf(cells);
  return new Data(type, 0, cells.length, nullCount, [
    undefined,
    words === 2 ? new BigInt64Array(data.buffer) : data,
    nullBitmap,
  ] as never);
}

export function validityOf(cells: readonly unknown[]): { nullCount: number; nullBitmap: Uint8Array | undefined } {
  return {
    nullCount: cells.reduce<number>((count, cell) => count + Number(cell === null), 0),
    nullBitmap: nullBitmapOf(cells),
  };
}
