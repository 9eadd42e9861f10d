import type { Data, Table } from 'apache-arrow';
import { DataType } from 'apache-arrow';
import { isPresent } from '../../data/column-batch.js';
import type { TextRow } from '../../data/value.js';

/** The columns of a table that `arrowBuilder` made: one batch, never sliced. */
function columnsOf(table: Table): Data[] {
  return table.batches[0]!.data.children;
}

function nullsOf(data: Data): Uint8Array | undefined {
  return data.nullCount > 0 ? data.nullBitmap : undefined;
}

function bytesOf(data: Data): Buffer {
  const values = data.values as Uint8Array;
  return Buffer.from(values.buffer, values.byteOffset, values.byteLength);
}

/** An integer or instant column as numbers, with 0 for NULL. */
function numbersOf(data: Data): Float64Array {
  const values = data.values as Int32Array | BigInt64Array;
  if (values instanceof Int32Array) return new Float64Array(values);
  const halves = new Int32Array(values.buffer, values.byteOffset, data.length * 2);
  const numbers = new Float64Array(data.length);
  for (let row = 0; row < data.length; row++) numbers[row] = (halves[2 * row]! >>> 0) + halves[2 * row + 1]! * 2 ** 32;
  return numbers;
}

/** Any column as text. An instant is in ISO 8601, in UTC. */
function textsOf(data: Data): (string | null)[] {
  const nullBitmap = nullsOf(data);
  const spell = spellerOf(data);
  const texts: (string | null)[] = [];
  for (let row = 0; row < data.length; row++) texts.push(isPresent(nullBitmap, row) ? spell(row) : null);
  return texts;
}

function spellerOf(data: Data): (row: number) => string {
  if (DataType.isUtf8(data.type)) {
    const bytes = bytesOf(data);
    const offsets = data.valueOffsets as Int32Array;
    const whole = bytes.toString();
    // Only ASCII has as many characters as bytes, and slicing it is far cheaper than decoding each cell.
    if (whole.length === bytes.length) return (row) => whole.slice(offsets[row], offsets[row + 1]);
    return (row) => bytes.toString('utf8', offsets[row], offsets[row + 1]);
  }
  const numbers = numbersOf(data);
  if (!DataType.isTimestamp(data.type)) return (row) => String(numbers[row]);
  let time = Number.NaN;
  let text = '';
  return (row) => {
    if (numbers[row] !== time) {
      time = numbers[row]!;
      text = new Date(time).toISOString();
    }
    return text;
  };
}

/** @param places The columns wanted, in order. */
export function textRowsOf(table: Table, places: readonly number[]): TextRow[] {
  const columns = places.map((place) => textsOf(columnsOf(table)[place]!));
  return Array.from({ length: table.numRows }, (_, row) => columns.map((column) => column[row] ?? null));
}
