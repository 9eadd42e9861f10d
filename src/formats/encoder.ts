import type { ColumnBatch, OutputColumn } from '../data/column-batch.js';
import type { Layout, PackedSchema, PackedTable, StoredType } from '../data/packed-column.js';

/** Encodes rows as a file's bytes. What a call returns may be overwritten by the next. */
export interface Encoder {
  /** What comes before the rows, in a format to which more rows can be appended. */
  readonly header?: Uint8Array;
  encode(rows: ColumnBatch): Uint8Array;
  finish?(): Uint8Array;
}

/** A file's columns, and metadata for the formats that can store it. */
export interface OutputSchema {
  readonly columns: readonly OutputColumn[];
  readonly metadata?: ReadonlyMap<string, string>;
}

/** Encodes whole columns as a file's bytes. What a call returns may be overwritten by the next. */
export interface TableEncoder {
  /** The table is on loan. */
  encode(table: PackedTable): Uint8Array;
  /** Writes the rows that it has held back, and frees their memory. */
  flush?(): Uint8Array;
  finish(): Uint8Array;
}

export interface TableEncoderClass {
  new (schema: PackedSchema): TableEncoder;
  /** Without it, every column comes as text, in its standard spelling. */
  layoutOf?(type: StoredType): Layout;
}
