import type { Data, Table } from 'apache-arrow';
import { DataType } from 'apache-arrow';
import { textData } from '../arrow/build-columns.js';
import { bytesOf, columnsOf, isPresent, nullBitmapOf, numbersOf, textsOf } from '../arrow/read-columns.js';
import type { Encoder } from './encoder.js';

/** A text format with one line for each row. */
export interface LineSyntax {
  readonly header: string;
  /** What stands before each column's cell. */
  readonly prefixes: readonly string[];
  readonly lineEnd: string;
  readonly nullCell: string;
  /** The most bytes that one byte of text can become. */
  readonly growth: number;
  /** Writes `text[start..end]` as a cell at `at`, and returns where it ends. */
  writeText(out: DataView, at: number, text: DataView, start: number, end: number): number;
}

/** A column whose cells differ within the table, and the bytes that come before each of them. */
interface Slot {
  prefix: Uint8Array;
  readonly nullBitmap: Uint8Array | undefined;
  readonly numbers: Float64Array | undefined;
  readonly bytes: Buffer;
  readonly text: DataView;
  readonly offsets: Int32Array;
}

/** Room for a number, or for a text's quotes and escape mark. */
const CELL_OVERHEAD = 20;
const NOTHING = Buffer.alloc(0);

/** Writes lines straight from Arrow's buffers. A column that holds one value throughout is encoded once per table. */
export class LineEncoder implements Encoder {
  readonly header: Uint8Array;
  private readonly nullCell: Uint8Array;
  private out = NOTHING;
  private outView = viewOf(NOTHING);

  constructor(private readonly syntax: LineSyntax) {
    this.header = Buffer.from(syntax.header);
    this.nullCell = Buffer.from(syntax.nullCell);
  }

  encode(table: Table): Uint8Array {
    const { slots, suffix } = this.layOut(columnsOf(table));
    const size = slots.reduce(
      (sum, slot) =>
        sum + (slot.prefix.length + CELL_OVERHEAD) * table.numRows + slot.bytes.length * this.syntax.growth,
      suffix.length * table.numRows,
    );
    if (size > this.out.length) {
      this.out = Buffer.allocUnsafeSlow(Math.ceil(size * 1.25));
      this.outView = viewOf(this.out);
    }
    let at = 0;
    for (let row = 0; row < table.numRows; row++) at = this.writeLine(this.out, at, slots, suffix, row);
    return this.out.subarray(0, at);
  }

  private layOut(columns: readonly Data[]): { slots: Slot[]; suffix: Uint8Array } {
    const slots: Slot[] = [];
    let constant: Uint8Array[] = [];
    columns.forEach((data, index) => {
      const slot = slotOf(DataType.isTimestamp(data.type) ? textData(textsOf(data)) : data);
      constant.push(Buffer.from(this.syntax.prefixes[index]!));
      if (data.nullCount === data.length) constant.push(this.nullCell);
      else if (isUniform(slot)) constant.push(this.firstCell(slot));
      else {
        slot.prefix = Buffer.concat(constant);
        slots.push(slot);
        constant = [];
      }
    });
    return { slots, suffix: Buffer.concat([...constant, Buffer.from(this.syntax.lineEnd)]) };
  }

  private firstCell({ text, offsets }: Slot): Uint8Array {
    const cell = Buffer.allocUnsafe(offsets[1]! * this.syntax.growth + CELL_OVERHEAD);
    return cell.subarray(0, this.syntax.writeText(viewOf(cell), 0, text, 0, offsets[1]!));
  }

  private writeLine(out: Uint8Array, start: number, slots: readonly Slot[], suffix: Uint8Array, row: number): number {
    let at = start;
    for (let index = 0; index < slots.length; index++) {
      const slot = slots[index]!;
      at = put(out, at, slot.prefix);
      if (!isPresent(slot.nullBitmap, row)) at = put(out, at, this.nullCell);
      else if (slot.numbers) at = putInteger(out, at, slot.numbers[row]!);
      else at = this.syntax.writeText(this.outView, at, slot.text, slot.offsets[row]!, slot.offsets[row + 1]!);
    }
    return put(out, at, suffix);
  }
}

function slotOf(data: Data): Slot {
  const text = DataType.isUtf8(data.type);
  const bytes = text ? bytesOf(data) : NOTHING;
  return {
    prefix: NOTHING,
    nullBitmap: nullBitmapOf(data),
    numbers: text ? undefined : numbersOf(data),
    bytes,
    text: viewOf(bytes),
    offsets: text ? (data.valueOffsets as Int32Array) : new Int32Array(),
  };
}

function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}

function isUniform({ nullBitmap, numbers, bytes, offsets }: Slot): boolean {
  if (nullBitmap || numbers) return false;
  const width = offsets[1]!;
  for (let row = 2; row < offsets.length; row++) if (offsets[row] !== row * width) return false;
  return bytes.compare(bytes, width, bytes.length, 0, bytes.length - width) === 0;
}

function put(out: Uint8Array, at: number, bytes: Uint8Array): number {
  const { length } = bytes;
  if (length > 12) out.set(bytes, at);
  else for (let index = 0; index < length; index++) out[at + index] = bytes[index]!;
  return at + length;
}

function putInteger(out: Uint8Array, at: number, value: number): number {
  if (value < 0 || value >= 2 ** 31) return put(out, at, Buffer.from(String(value)));
  let end = at + 1;
  for (let bound = 10; bound <= value; bound *= 10) end++;
  for (let place = end - 1, rest = value | 0; place >= at; place--) {
    const tens = (rest / 10) | 0;
    out[place] = 0x30 + rest - tens * 10;
    rest = tens;
  }
  return end;
}
