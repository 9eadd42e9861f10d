import type { DuckDBAppender, DuckDBDataChunk } from '@duckdb/node-api';
import type { Vector as NativeVector } from '@duckdb/node-bindings';
import { messageOf } from '../../data/errors.js';
import { DatabaseError } from '../database.js';
import type { Bindings, Driver } from './instances.js';

/** A column of one batch, in DuckDB's own layout. It is plain data, so it can cross threads. */
export interface Vector {
  /** A bit for each row that has a value. */
  readonly validity: Uint8Array;
  /** The same number of bytes for each row. A text that is too long for them has its offset in `longTexts`. */
  readonly data?: Uint8Array | undefined;
  readonly longTexts?: Uint8Array | undefined;
  /** The texts that are not in `data`, with their rows in ascending order. */
  readonly others?: { readonly rows: readonly number[]; readonly texts: readonly string[] } | undefined;
}

const CHUNK_ROWS = 2048;
const INLINE_BYTES = 12;
/** DuckDB would wait for 200,000 rows, however wide they are. */
const FLUSH_BYTES = 2 ** 22;

export function sizeOfVector({ data, longTexts, others }: Vector): number {
  const texts = others?.texts.reduce((size, text) => size + text.length + 48, 0) ?? 0;
  return (data?.length ?? 0) + (longTexts?.length ?? 0) + texts;
}

/** Adds rows to a table as whole vectors, with no call for each cell. */
export class VectorAppender {
  private readonly chunk: DuckDBDataChunk;
  /** Holds each column's long texts in DuckDB's memory, until the chunk that points at them is appended. */
  private readonly blobs: DuckDBDataChunk;
  private readonly validity = new Uint8Array(CHUNK_ROWS / 8);
  private unflushedBytes = 0;

  /** @param open The connection's appenders, which it discards when it closes. */
  constructor(
    { DuckDBDataChunk: Chunk, BLOB }: Driver,
    private readonly native: Bindings,
    private readonly appender: DuckDBAppender,
    private readonly open: Set<VectorAppender>,
  ) {
    this.chunk = Chunk.create(Array.from({ length: appender.columnCount }, (_, index) => appender.columnType(index)));
    this.blobs = Chunk.create([BLOB]);
    open.add(this);
  }

  /** @param vectors One for each of the table's columns, or undefined for one that is all NULL. It changes them. */
  append(length: number, vectors: readonly (Vector | undefined)[]): void {
    const { chunk, native, appender } = this;
    this.attempt(() => {
      for (let from = 0; from < length; from += CHUNK_ROWS) {
        const to = Math.min(from + CHUNK_ROWS, length);
        chunk.rowCount = to - from;
        for (const [index, vector] of vectors.entries())
          this.fill(native.data_chunk_get_vector(chunk.chunk, index), vector, length, from, to);
        appender.appendDataChunk(chunk);
        chunk.reset();
        this.blobs.reset();
      }
      for (const vector of vectors) this.unflushedBytes += vector ? sizeOfVector(vector) : length * 16;
      if (this.unflushedBytes < FLUSH_BYTES) return;
      this.unflushedBytes = 0;
      appender.flushSync();
    });
  }

  /** Stores the rows that are still waiting. */
  close(): void {
    this.attempt(() => this.appender.flushSync());
    this.discard();
  }

  /** Closes it without the rows that are still waiting. */
  discard(): void {
    this.open.delete(this);
    this.appender.clear();
    this.appender.closeSync();
  }

  private attempt(work: () => void): void {
    if (!this.open.has(this)) throw new DatabaseError('The connection is closed');
    try {
      work();
    } catch (error) {
      throw new DatabaseError(messageOf(error));
    }
  }

  private fill(target: NativeVector, vector: Vector | undefined, length: number, from: number, to: number): void {
    const { native, validity } = this;
    validity.fill(0xff).fill(0, 0, Math.ceil((to - from) / 8));
    if (vector) validity.set(vector.validity.subarray(from / 8, Math.ceil(to / 8)));
    native.vector_ensure_validity_writable(target);
    native.copy_data_to_vector_validity(target, 0, validity.buffer, 0, validity.length);
    const { data, longTexts, others } = vector ?? {};
    if (data) {
      const width = data.length / length;
      const start = data.byteOffset + from * width;
      if (longTexts?.length) this.pointAt(longTexts, new Uint32Array(data.buffer, start, (to - from) * 4));
      native.copy_data_to_vector(target, 0, data.buffer as ArrayBuffer, start, (to - from) * width);
    }
    others?.rows.forEach((row, place) => {
      if (row >= from && row < to) native.vector_assign_string_element(target, row - from, others.texts[place]!);
    });
  }

  /** Copies these cells' long texts to DuckDB in one piece, and turns each offset into an address. */
  private pointAt(longTexts: Uint8Array, cells: Uint32Array): void {
    let first = 0;
    while (first < cells.length && cells[first]! <= INLINE_BYTES) first += 4;
    if (first === cells.length) return;
    let last = cells.length - 4;
    while (cells[last]! <= INLINE_BYTES) last -= 4;
    const start = cells[first + 2]!;
    const blob = this.native.data_chunk_get_vector(this.blobs.chunk, 0);
    this.native.vector_assign_string_element_len(blob, 0, longTexts.subarray(start, cells[last + 2]! + cells[last]!));
    const [, , low, high] = new Uint32Array(Uint8Array.from(this.native.vector_get_data(blob, 16)).buffer);
    for (let at = first; at <= last; at += 4) {
      if (cells[at]! <= INLINE_BYTES) continue;
      const address = low! + cells[at + 2]! - start;
      cells[at + 2] = address;
      cells[at + 3] = address > 0xffff_ffff ? high! + 1 : high!;
    }
  }
}
