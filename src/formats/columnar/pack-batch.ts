import type { ColumnBatch, ColumnData, DictionaryData, OutputColumn } from '../../data/column-batch.js';
import { numberData, textData } from '../../data/column-batch.js';
import type { PackedColumn, PackedSchema, PackedTable, PackedType } from '../../data/packed-column.js';
import { type Arena, withArena } from '../../wasm/arena.js';
import { kernels } from '../../wasm/heap.js';
import type { OutputSchema } from '../encoder.js';
import { UNITS } from './time-values.js';

/** Every format lays these out alike. */
const TYPES: Record<OutputColumn['type'], PackedType> = {
  text: { kind: 'text', width: 0 },
  instant: { kind: 'instant', unit: UNITS.milli, width: 8 },
  integer: { kind: 'integer', bits: 32, width: 4 },
  bigint: { kind: 'integer', bits: 64, width: 8 },
};

export function packedSchema({ columns, metadata }: OutputSchema): PackedSchema {
  return {
    columns: columns.map(({ name, type, nested }) => ({ name, type: nested ? { ...nested, width: 0 } : TYPES[type] })),
    metadata,
  };
}

/** Lends the rows of an export to `use`. Text keeps its buffers, and a dictionary stays one. */
export function withPackedTable<T>(schema: PackedSchema, batch: ColumnBatch, use: (table: PackedTable) => T): T {
  const { length } = batch;
  return withArena((arena) => {
    const columns = batch.columns.map((data, at) => packColumn(data, length, schema.columns[at]!.type.width, arena));
    return use({ length, columns });
  });
}

function packColumn(data: ColumnData, length: number, width: number, arena: Arena): PackedColumn {
  const picks = arena.words(length);
  if (data.kind === 'text') {
    numberPresent(data.nulls, picks);
    return { bytes: data.bytes, offsets: data.offsets, picks };
  }
  if (data.kind === 'number')
    return { bytes: packNumbers(data.values, width, picks, arena), offsets: undefined, picks };
  const used = listUsed(data, picks);
  const values = width === 0 ? textData(used as string[]) : numberData(used as number[]);
  const { bytes, offsets } = packColumn(values, used.length, width, arena);
  return { bytes, offsets, picks };
}

function numberPresent(nulls: Uint8Array | undefined, picks: Int32Array): void {
  const wasm = kernels();
  if (wasm && !nulls) wasm.countUp(picks.length, picks.byteOffset);
  else
    for (let row = 0; row < picks.length; row++) picks[row] = !nulls || (nulls[row >> 3]! >> (row & 7)) & 1 ? row : -1;
}

/** The numbers are whole, and NaN is NULL in `picks`. Storing their halves avoids making a BigInt of each. */
export function packNumbers(numbers: Float64Array, width: number, picks: Int32Array, arena: Arena): Uint8Array {
  const words = arena.words((picks.length * width) / 4);
  storeHalves(numbers, width / 4, picks, words);
  return new Uint8Array(words.buffer, words.byteOffset, words.byteLength);
}

function storeHalves(numbers: Float64Array, step: number, picks: Int32Array, words: Int32Array): void {
  for (let row = 0; row < picks.length; row++) {
    const value = numbers[row]!;
    picks[row] = Number.isNaN(value) ? -1 : row;
    words[row * step] = value;
    if (step === 2) words[row * step + 1] = Math.floor(value / 2 ** 32);
  }
}

/** The values that some row has, but NULL. Writes each row's place among them to `out`. */
function listUsed({ values, picks }: DictionaryData, out: Int32Array): (string | number)[] {
  if (!picks) {
    const [value = null] = values;
    out.fill(value === null ? -1 : 0);
    return value === null || out.length === 0 ? [] : [value];
  }
  const used: (string | number)[] = [];
  const places = new Int32Array(values.length).fill(-1);
  for (let row = 0; row < out.length; row++) {
    const pick = picks[row]!;
    if (places[pick]! < 0 && values[pick] !== null) places[pick] = used.push(values[pick]!) - 1;
    out[row] = places[pick]!;
  }
  return used;
}
