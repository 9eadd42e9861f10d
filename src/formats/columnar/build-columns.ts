// From the package's root: Arrow's modules form a circle that breaks when a bundle enters it elsewhere.
import {
  type Data,
  Int32,
  Int64,
  makeData,
  RecordBatch,
  type Schema,
  Struct,
  Table,
  TimestampMillisecond,
  Utf8,
} from 'apache-arrow';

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

/** A lone surrogate, which UTF-8 can't hold, becomes U+FFFD. */
export function textData(cells: readonly (string | null)[]): Data {
  const valueOffsets = new Int32Array(cells.length + 1);
  const data = cells.every((cell) => cell === cells[0])
    ? encodeRepeated(cells[0] ?? '', valueOffsets)
    : encodeVaried(cells, valueOffsets);
  return makeData({ type: ARROW_TYPES.text, length: cells.length, valueOffsets, data, ...validityOf(cells) });
}

function encodeRepeated(cell: string, offsets: Int32Array): Uint8Array {
  const bytes = Buffer.from(cell);
  for (let index = 1; index < offsets.length; index++) offsets[index] = index * bytes.length;
  return Buffer.allocUnsafeSlow(offsets.at(-1)!).fill(bytes);
}

/** Encoding all cells in one call is far cheaper than a call each. */
function encodeVaried(cells: readonly (string | null)[], offsets: Int32Array): Uint8Array {
  const joined = cells.join('');
  const size = Buffer.byteLength(joined);
  if (size !== joined.length) return encodeEach(cells, offsets, size);
  for (let index = 0; index < cells.length; index++) offsets[index + 1] = offsets[index]! + (cells[index]?.length ?? 0);
  const bytes = Buffer.allocUnsafeSlow(size);
  bytes.write(joined, 'latin1');
  return bytes;
}

function encodeEach(cells: readonly (string | null)[], offsets: Int32Array, joinedSize: number): Uint8Array {
  // Two lone surrogates that met in the join take two more bytes apart.
  const bytes = Buffer.alloc(joinedSize + 2 * cells.length);
  let end = 0;
  for (let index = 0; index < cells.length; index++) {
    const cell = cells[index];
    if (cell) end += bytes.write(cell, end);
    offsets[index + 1] = end;
  }
  return bytes.subarray(0, end);
}

export function int32Data(cells: readonly (number | null)[]): Data {
  const data = new Int32Array(cells.length);
  for (let index = 0; index < cells.length; index++) data[index] = cells[index] ?? 0;
  return makeData({ type: ARROW_TYPES.integer, length: cells.length, data, ...validityOf(cells) });
}

/** The cells are safe integers. Storing their halves avoids making a BigInt of each. */
export function int64Data(cells: readonly (number | null)[], kind: 'bigint' | 'instant'): Data {
  const halves = new Int32Array(cells.length * 2);
  for (let index = 0; index < cells.length; index++) {
    const value = cells[index] ?? 0;
    halves[2 * index] = value;
    halves[2 * index + 1] = Math.floor(value / 2 ** 32);
  }
  const parts = { length: cells.length, data: new BigInt64Array(halves.buffer), ...validityOf(cells) };
  return kind === 'bigint'
    ? makeData({ type: ARROW_TYPES.bigint, ...parts })
    : makeData({ type: ARROW_TYPES.instant, ...parts });
}

export function validityOf(cells: readonly unknown[]): { nullCount: number; nullBitmap?: Uint8Array } {
  if (!cells.includes(null)) return { nullCount: 0 };
  const nullBitmap = new Uint8Array((cells.length + 7) >> 3);
  let nullCount = 0;
  for (let index = 0; index < cells.length; index++) {
    if (cells[index] === null) nullCount++;
    else nullBitmap[index >> 3]! |= 1 << (index & 7);
  }
  return { nullCount, nullBitmap };
}
