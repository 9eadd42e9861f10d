import type { Spans } from '../data/batch.js';
import { fromWtf8, toWtf8 } from '../data/wtf8.js';
import type { Arena } from '../wasm/arena.js';
import { kernels } from '../wasm/heap.js';
import { addressesOf, sizeOfSpans } from '../wasm/spans.js';
import { bufferOf } from './columnar/byte-values.js';
import { joinValues } from './columnar/pack-values.js';
import { csvField } from './csv/csv-text.js';

/** As in wasm/assembly/lines.ts. */
const [IS_BARE, MAY_BE_ABSENT] = [1, 2];
/** The most bytes that a byte of text becomes, and that a cell's punctuation or `null` takes. */
const GROWTH = { csv: 2, json: 6 };
const CELL_OVERHEAD = 4;

/** One column of the records. Its arrays lie in the heap. */
export interface LineField {
  readonly name: string;
  readonly cells: Spans;
  /** No cell is empty, or has a character that CSV or JSON would quote. */
  readonly isBare: boolean;
  /** For JSON, 1 for each cell that is written without quotes. */
  readonly literals: Uint8Array;
  /** For JSON: a NULL that is no literal is left out. */
  readonly mayBeAbsent?: boolean;
}

/** Line `i` runs from `bounds[i]` up to `bounds[i + 1]`. */
export interface RecordLines {
  readonly bytes: Uint8Array;
  readonly bounds: Int32Array;
}

/** Writes records as lines of CSV or JSON, for a program to load. No cell is changed to suit a spreadsheet. */
export function recordLines(
  syntax: 'csv' | 'json',
  fields: readonly LineField[],
  length: number,
  arena: Arena,
): RecordLines {
  const wasm = kernels();
  if (!wasm) return exactLines(syntax, fields, length);
  let size = length * '{}\n'.length;
  const described = fields.flatMap(({ name, cells, isBare, literals, mayBeAbsent }) => {
    const prefix = arena.copy(Buffer.from(syntax === 'json' ? `,${JSON.stringify(name)}:` : ''));
    size +=
      length * (prefix.length + CELL_OVERHEAD) + sizeOfSpans(cells, length, arena) * (isBare ? 1 : GROWTH[syntax]);
    const flags = (isBare ? IS_BARE : 0) | (mayBeAbsent ? MAY_BE_ABSENT : 0);
    return [prefix.byteOffset, prefix.length, flags, ...addressesOf(cells), literals.byteOffset];
  });
  const [bytes, bounds] = [arena.bytes(size), arena.words(length + 1)];
  const placed = arena.placeWords(described).byteOffset;
  wasm.writeRecords(placed, fields.length, length, +(syntax === 'json'), bytes.byteOffset, bounds.byteOffset);
  return { bytes: bytes.subarray(0, bounds[length]), bounds };
}

function exactLines(syntax: 'csv' | 'json', fields: readonly LineField[], length: number): RecordLines {
  const textOf = ({ cells: { bytes, starts, ends } }: LineField, row: number): string | null =>
    starts[row]! < 0 ? null : fromWtf8(bufferOf(bytes.subarray(starts[row], ends[row])));
  const member = (field: LineField, row: number): string[] => {
    const [text, isLiteral] = [textOf(field, row), field.literals[row] === 1];
    if (text === null && field.mayBeAbsent && !isLiteral) return [];
    return [
      `${JSON.stringify(field.name)}:${isLiteral && text !== null ? text.replaceAll(/[\t\n\r]/g, ' ') : JSON.stringify(text)}`,
    ];
  };
  const line = (row: number): string =>
    syntax === 'json'
      ? `{${fields.flatMap((field) => member(field, row)).join(',')}}\n`
      : `${fields.map((field) => csvField(textOf(field, row), false)).join(',')}\n`;
  const { bytes, offsets } = joinValues(Array.from({ length }, (_, row) => toWtf8(line(row))));
  return { bytes, bounds: offsets! };
}
