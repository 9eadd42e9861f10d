// Rows on their way to a file or a database, column by column. Text has Arrow's memory layout, so it becomes an Arrow
// column with no copy; a run that writes only CSV or JSON Lines never has to load Arrow.

import type { NestedType } from './packed-column.js';

/** Row `i` is the UTF-8 from `offsets[i]` up to `offsets[i + 1]`, or NULL where bit `i` of `nulls` is 0. */
export interface TextData {
  readonly kind: 'text';
  readonly offsets: Int32Array;
  readonly bytes: Uint8Array;
  readonly nulls: Uint8Array | undefined;
}

/** Safe integers, which for an instant are milliseconds since 1970. NULL is `NaN`. */
export interface NumberData {
  readonly kind: 'number';
  readonly values: Float64Array;
}

/** Row `i` is `values[picks[i]]`. Without picks, every row is the first value. */
export interface DictionaryData {
  readonly kind: 'dictionary';
  readonly values: readonly (string | number | null)[];
  readonly picks?: Int32Array;
}

export type ColumnData = TextData | NumberData | DictionaryData;

export interface ColumnBatch {
  readonly length: number;
  readonly columns: readonly ColumnData[];
}

export interface OutputColumn {
  readonly name: string;
  readonly type: 'text' | 'instant' | 'integer' | 'bigint';
  /** Its text is JSON: that of each value for JSON Lines, and that of its `NestedCell` for Arrow and Parquet. */
  readonly nested?: NestedType | undefined;
}

export function isPresent(nulls: Uint8Array | undefined, row: number): boolean {
  return nulls === undefined || (nulls[row >> 3]! & (1 << (row & 7))) !== 0;
}

export function textIn({ offsets, bytes, nulls }: TextData, row: number): string | null {
  if (!isPresent(nulls, row)) return null;
  return Buffer.from(bytes.buffer, bytes.byteOffset + offsets[row]!, offsets[row + 1]! - offsets[row]!).toString();
}

export function cellIn(data: ColumnData, row: number): string | number | null {
  if (data.kind === 'text') return textIn(data, row);
  if (data.kind === 'dictionary') return data.values[data.picks?.[row] ?? 0] ?? null;
  return Number.isNaN(data.values[row]) ? null : data.values[row]!;
}

/** A column of texts or of numbers. One value throughout is kept once. */
export function columnData(cells: readonly (string | number | null)[]): ColumnData {
  const [first = null] = cells;
  if (cells.every((cell) => cell === first)) return { kind: 'dictionary', values: [first] };
  if (cells.some((cell) => typeof cell === 'number')) return numberData(cells as readonly (number | null)[]);
  return textData(cells as readonly (string | null)[]);
}

export function numberData(cells: readonly (number | null)[]): NumberData {
  const values = new Float64Array(cells.length);
  for (let row = 0; row < cells.length; row++) values[row] = cells[row] ?? Number.NaN;
  return { kind: 'number', values };
}

/** A lone surrogate, which UTF-8 can't hold, becomes U+FFFD. */
export function textData(cells: readonly (string | null)[]): TextData {
  const offsets = new Int32Array(cells.length + 1);
  const joined = cells.join('');
  const size = Buffer.byteLength(joined);
  // Encoding all cells in one call is far cheaper than a call each. Joining could pair lone surrogates, though.
  const isAscii = size === joined.length;
  const bytes = Buffer.allocUnsafeSlow(isAscii ? size : size + 2 * cells.length);
  if (isAscii) bytes.write(joined, 'latin1');
  let end = 0;
  for (let row = 0; row < cells.length; row++) {
    const cell = cells[row];
    if (cell) end += isAscii ? cell.length : bytes.write(cell, end);
    offsets[row + 1] = end;
  }
  return { kind: 'text', offsets, bytes: bytes.subarray(0, end), nulls: nullBitmapOf(cells) };
}

export function nullBitmapOf(cells: readonly unknown[]): Uint8Array | undefined {
  if (!cells.includes(null)) return undefined;
  const nulls = new Uint8Array((cells.length + 7) >> 3);
  for (let row = 0; row < cells.length; row++) if (cells[row] !== null) nulls[row >> 3]! |= 1 << (row & 7);
  return nulls;
}

/** Some rows of a batch. */
export interface BatchSlice {
  readonly batch: ColumnBatch;
  readonly from: number;
  readonly to: number;
}

/** The slices end to end. */
export function joinSlices(slices: readonly BatchSlice[], types: readonly OutputColumn[]): ColumnBatch {
  const [first] = slices;
  const length = slices.reduce((sum, { from, to }) => sum + to - from, 0);
  if (slices.length === 1 && length === first!.batch.length) return first!.batch;
  const columns = types.map(({ type }, place) => {
    const pieces = slices.map(({ batch, from, to }) => ({ data: batch.columns[place]!, from, to }));
    if (pieces.every(({ data }) => data.kind === 'text')) return joinTexts(pieces as Piece<TextData>[], length);
    if (pieces.every(({ data }) => data.kind === 'number')) return joinNumbers(pieces as Piece<NumberData>[], length);
    if (pieces.every(({ data }) => data.kind === 'dictionary'))
      return joinDictionaries(pieces as Piece<DictionaryData>[], length);
    const cells = pieces.flatMap(({ data, from, to }) =>
      Array.from({ length: to - from }, (_, row) => cellIn(data, from + row)),
    );
    return type === 'text' ? columnData(cells) : numberData(cells as (number | null)[]);
  });
  return { length, columns };
}

interface Piece<Data> {
  readonly data: Data;
  readonly from: number;
  readonly to: number;
}

function joinTexts(pieces: readonly Piece<TextData>[], length: number): TextData {
  const offsets = new Int32Array(length + 1);
  const nulls = pieces.some(({ data }) => data.nulls) ? new Uint8Array((length + 7) >> 3) : undefined;
  let at = 0;
  for (const { data, from, to } of pieces) {
    copyShifted(data.offsets.subarray(from, to + 1), offsets[at]! - data.offsets[from]!, offsets, at);
    if (nulls) copyPresence(data.nulls, from, to, nulls, at);
    at += to - from;
  }
  const texts = pieces.map(({ data, from, to }) => data.bytes.subarray(data.offsets[from], data.offsets[to]));
  return { kind: 'text', offsets, bytes: texts.length === 1 ? texts[0]! : Buffer.concat(texts), nulls };
}

// Each loop is a function of its own, since V8 would take longer to optimise a larger one than the loop takes to run.

function copyShifted(words: Int32Array, distance: number, into: Int32Array, at: number): void {
  if (distance === 0) into.set(words, at);
  else for (let place = 0; place < words.length; place++) into[at + place] = words[place]! + distance;
}

/** Copies up to eight bits at a time, to where all are still 0. */
function copyPresence(nulls: Uint8Array | undefined, from: number, to: number, into: Uint8Array, start: number): void {
  for (let row = from, at = start; row < to; ) {
    const count = Math.min(8 - (row & 7), 8 - (at & 7), to - row);
    into[at >> 3]! |= (((nulls ? nulls[row >> 3]! : 0xff) >> (row & 7)) & ((1 << count) - 1)) << (at & 7);
    row += count;
    at += count;
  }
}

function joinNumbers(pieces: readonly Piece<NumberData>[], length: number): NumberData {
  const values = new Float64Array(length);
  let at = 0;
  for (const { data, from, to } of pieces) {
    values.set(data.values.subarray(from, to), at);
    at += to - from;
  }
  return { kind: 'number', values };
}

function joinDictionaries(pieces: readonly Piece<DictionaryData>[], length: number): DictionaryData {
  const { values: first } = pieces[0]!.data;
  if (pieces.every(({ data }) => !data.picks && data.values[0] === first[0]))
    return { kind: 'dictionary', values: first };
  const starts = new Map<DictionaryData['values'], number>();
  let count = 0;
  for (const list of new Set(pieces.map(({ data }) => data.values))) {
    starts.set(list, count);
    count += list.length;
  }
  const picks = new Int32Array(length);
  let at = 0;
  for (const { data, from, to } of pieces) {
    const start = starts.get(data.values)!;
    if (data.picks) copyShifted(data.picks.subarray(from, to), start, picks, at);
    else picks.fill(start, at, at + to - from);
    at += to - from;
  }
  return { kind: 'dictionary', values: starts.size === 1 ? first : [...starts.keys()].flat(), picks };
}

export function copyBatch({ length, columns }: ColumnBatch): ColumnBatch {
  const copy = (data: ColumnData): ColumnData => {
    if (data.kind === 'number') return { ...data, values: data.values.slice() };
    if (data.kind === 'dictionary') return data.picks ? { ...data, picks: data.picks.slice() } : data;
    return { ...data, offsets: data.offsets.slice(), bytes: new Uint8Array(data.bytes), nulls: data.nulls?.slice() };
  };
  return { length, columns: columns.map(copy) };
}
