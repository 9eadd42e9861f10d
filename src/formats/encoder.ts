import type { ColumnBatch, OutputColumn } from '../data/column-batch.js';

/** Encodes rows as a file's bytes. What a call returns may be overwritten by the next. */
export interface Encoder<Rows = ColumnBatch> {
  /** What comes before the rows, in a format to which more rows can be appended. */
  readonly header?: Uint8Array;
  encode(rows: Rows): Uint8Array;
  finish?(): Uint8Array;
}

/** A file's columns, and metadata for the formats that can store it. */
export interface OutputSchema {
  readonly columns: readonly OutputColumn[];
  readonly metadata?: ReadonlyMap<string, string>;
}
