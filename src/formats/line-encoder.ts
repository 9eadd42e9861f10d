import type { ColumnBatch, DictionaryData, NumberData, OutputColumn, TextData } from '../data/column-batch.js';
import { cellIn, textData } from '../data/column-batch.js';
import { copyBytes, withArena } from '../wasm/arena.js';
import { heap, kernels } from '../wasm/heap.js';
import type { Encoder } from './encoder.js';

/** The kinds of cell that wasm/assembly/lines.ts writes. */
const KINDS = { none: 0, number: 1, dictionary: 2, json: 3, csv: 4, 'guarded csv': 5 };
/** The most bytes that one byte of text can become, which is `\u0000` in JSON. */
const GROWTH = 6;
/** Enough for a number, or for a text's quotes and escape mark. */
const CELL_OVERHEAD = 20;

/** So few lines stay in the processor's cache until they are copied out. */
const ROWS_PER_PASS = 1024;

/** A text format with one line for each row. */
export interface LineSyntax {
  /** In guarded CSV, a cell that a spreadsheet might run gets a leading apostrophe. */
  readonly kind: 'json' | 'csv' | 'guarded csv';
  readonly header: string;
  /** What stands before each column's cell. */
  readonly prefixes: readonly string[];
  readonly lineEnd: string;
  /** One text or NULL, as the kernel would write it. */
  cell(text: string | null): string;
}

/** Writes lines straight from the columns' buffers. A dictionary's values are encoded once each. */
export class LineEncoder implements Encoder {
  readonly header: Uint8Array;
  private readonly dictionaries = new WeakMap<DictionaryData['values'], TextData & { readonly longest: number }>();
  /** By column: the last value that all of a batch's rows had, and its cell. */
  private readonly constants: ([value: string | number | null, cell: string] | undefined)[] = [];
  private out: Uint8Array = new Uint8Array(0);

  constructor(
    private readonly columns: readonly OutputColumn[],
    private readonly syntax: LineSyntax,
  ) {
    this.header = Buffer.from(syntax.header);
  }

  encode({ length, columns }: ColumnBatch): Uint8Array {
    const { syntax } = this;
    const wasm = kernels();
    if (!wasm || this.columns.some(({ nested }) => nested)) {
      const line = (row: number): string =>
        columns.map((data, place) => syntax.prefixes[place] + this.format(cellIn(data, row), place)).join('');
      return Buffer.from(Array.from({ length }, (_, row) => line(row) + syntax.lineEnd).join(''));
    }
    return withArena((arena) => {
      const slots: number[] = [];
      const texts: Int32Array[] = [];
      let lineBytes = 0;
      let constant = '';
      const addSlot = (kind: number, longest: number, ...arrays: (ArrayBufferView | undefined)[]): void => {
        const prefix = arena.allocate(constant.length * 3);
        const prefixSize = heap().bytes.write(constant, prefix, constant.length * 3);
        slots.push(
          prefix,
          prefixSize,
          kind,
          arena.addressOf(arrays[0]),
          arena.addressOf(arrays[1]),
          arena.addressOf(arrays[2]),
        );
        lineBytes += prefixSize + CELL_OVERHEAD + longest;
        constant = '';
      };
      for (const [place, given] of columns.entries()) {
        const data = given.kind === 'number' && this.columns[place]!.type === 'instant' ? asDictionary(given) : given;
        constant += syntax.prefixes[place];
        if (data.kind === 'number') addSlot(KINDS.number, 0, data.values);
        else if (data.kind === 'text') {
          addSlot(KINDS[syntax.kind], 0, data.bytes, data.offsets, data.nulls);
          texts.push(data.offsets);
        } else if (data.picks === undefined) constant += this.constantOf(data.values[0] ?? null, place);
        else {
          const { bytes, offsets, longest } = this.dictionaryOf(data.values, place);
          addSlot(KINDS.dictionary, longest, bytes, offsets, data.picks);
        }
      }
      constant += syntax.lineEnd;
      addSlot(KINDS.none, 0);
      const placed = arena.placeWords(slots).byteOffset;
      let used = 0;
      for (let from = 0; from < length; from += ROWS_PER_PASS) {
        const to = Math.min(from + ROWS_PER_PASS, length);
        const textBytes = texts.reduce((sum, offsets) => sum + offsets[to]! - offsets[from]!, 0);
        used += withArena((pass) => {
          const start = pass.allocate(lineBytes * (to - from) + textBytes * GROWTH);
          const size = wasm.writeLines(placed, slots.length / 6, from, to, +(syntax.kind === 'json'), start) - start;
          if (used + size > this.out.length) this.out = Buffer.concat([this.out.subarray(0, used)], (used + size) * 2);
          copyBytes(heap().bytes.subarray(start, start + size), this.out.subarray(used));
          return size;
        });
      }
      return this.out.subarray(0, used);
    });
  }

  private format(value: string | number | null, place: number): string {
    if (this.columns[place]!.nested && this.syntax.kind === 'json') return String(value);
    // Half of a surrogate pair becomes a replacement character, as it does in a text column.
    if (typeof value !== 'number') return this.syntax.cell(value && Buffer.from(value).toString());
    return this.columns[place]!.type === 'instant' ? this.syntax.cell(new Date(value).toISOString()) : String(value);
  }

  private constantOf(value: string | number | null, place: number): string {
    if (this.constants[place]?.[0] !== value) this.constants[place] = [value, this.format(value, place)];
    return this.constants[place]![1];
  }

  private dictionaryOf(values: DictionaryData['values'], place: number): TextData & { readonly longest: number } {
    if (!this.dictionaries.has(values)) {
      const cells = values.map((value) => this.format(value, place));
      this.dictionaries.set(values, {
        ...textData(cells),
        longest: cells.reduce((most, cell) => Math.max(most, Buffer.byteLength(cell)), 0),
      });
    }
    return this.dictionaries.get(values)!;
  }
}

function asDictionary({ values }: NumberData): DictionaryData {
  const places = new Map([...new Set(values)].map((value, place) => [value, place]));
  const distinct = [...places.keys()].map((value) => (Number.isNaN(value) ? null : value));
  return { kind: 'dictionary', values: distinct, picks: Int32Array.from(values, (value) => places.get(value)!) };
}
