import type { Data, Table } from 'apache-arrow';
import { DataType } from 'apache-arrow';
import { type Workbench, workbench } from '../wasm/workbench.js';
import { textData } from './columnar/build-columns.js';
import { bytesOf, columnsOf, nullBitmapOf, numbersOf, textsOf } from './columnar/read-columns.js';
import type { Encoder } from './encoder.js';

/** The kinds of cell that loops/assembly/lines.ts writes. */
const KINDS = { none: 0, number: 1, csv: 2, json: 3 };
/** The most bytes that one byte of text can become. */
const GROWTH = { csv: 2, json: '\\u0000'.length };
/** Room for a number, or for a text's quotes and escape mark. */
const CELL_OVERHEAD = 20;

/** A text format with one line for each row. */
export interface LineSyntax {
  readonly kind: 'csv' | 'json';
  readonly header: string;
  /** What stands before each column's cell. */
  readonly prefixes: readonly string[];
  readonly lineEnd: string;
  /** One cell, as the loop would write it. */
  cell(text: string | null): string;
  /** Flags the cells that get a leading apostrophe. */
  marks?(bytes: Buffer, offsets: Int32Array): Uint8Array | undefined;
}

/** Writes lines straight from Arrow's buffers. A column that holds one value throughout is encoded once per table. */
export class LineEncoder implements Encoder {
  readonly header: Uint8Array;
  private out = new Uint8Array(0);

  constructor(private readonly syntax: LineSyntax) {
    this.header = Buffer.from(syntax.header);
  }

  encode(table: Table): Uint8Array {
    const { syntax } = this;
    const bench = workbench();
    const slots: number[][] = [];
    let size = 0;
    let constant = '';
    const addSlot = (cells: number[]): void => {
      const prefix = Buffer.from(constant);
      slots.push([bench.place(prefix), prefix.length, ...cells, 0, 0, 0, 0, 0].slice(0, 8));
      size += (prefix.length + CELL_OVERHEAD) * table.numRows;
      constant = '';
    };
    columnsOf(table).forEach((column, index) => {
      constant += syntax.prefixes[index];
      const sole = soleValue(column);
      if (sole !== undefined) constant += syntax.cell(sole);
      else {
        const data = DataType.isTimestamp(column.type) ? textData(textsOf(column)) : column;
        size += DataType.isUtf8(data.type) ? bytesOf(data).length * GROWTH[syntax.kind] : 0;
        addSlot(this.placeCells(data, bench));
      }
    });
    constant += syntax.lineEnd;
    addSlot([KINDS.none]);
    const [placed, start] = [bench.place(Int32Array.from(slots.flat())), bench.reserve(size)];
    const length =
      bench.loops.writeLines(placed, slots.length, table.numRows, +(syntax.kind === 'json'), start) - start;
    if (length > this.out.length) this.out = new Uint8Array(Math.ceil(length * 1.25));
    this.out.set(bench.view(start, length));
    return this.out.subarray(0, length);
  }

  private placeCells(data: Data, bench: Workbench): number[] {
    const placed = (array: ArrayBufferView | undefined): number => (array ? bench.place(array) : 0);
    const nulls = placed(nullBitmapOf(data));
    if (!DataType.isUtf8(data.type)) return [KINDS.number, nulls, placed(numbersOf(data))];
    const [bytes, offsets] = [bytesOf(data), data.valueOffsets as Int32Array];
    return [
      KINDS[this.syntax.kind],
      nulls,
      placed(bytes),
      placed(offsets),
      placed(this.syntax.marks?.(bytes, offsets)),
    ];
  }
}

/** The text of a column in which every cell is the same. Undefined for any other, and for numbers. */
function soleValue(data: Data): string | null | undefined {
  if (data.nullCount > 0) return data.nullCount === data.length ? null : undefined;
  const isText = DataType.isUtf8(data.type);
  if (!isText && !DataType.isTimestamp(data.type)) return undefined;
  const bytes = bytesOf(data);
  const width = bytes.length / data.length;
  if (!Number.isInteger(width) || bytes.compare(bytes, width, bytes.length, 0, bytes.length - width) !== 0)
    return undefined;
  if (!isText) return textsOf(data.slice(0, 1))[0];
  const offsets = data.valueOffsets as Int32Array;
  for (let row = 1; row <= data.length; row++) if (offsets[row] !== row * width) return undefined;
  return bytes.toString('utf8', 0, width);
}
