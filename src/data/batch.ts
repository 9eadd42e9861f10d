import type { DataType } from './data-type.js';
import type { PackedColumn, PackedType } from './packed-column.js';
import type { TextRow } from './value.js';

/** Keeps a row's index within 16 bits. */
export const MAX_BATCH_LENGTH = 65_536;

/** Each cell's UTF-8 text, unquoted and unescaped: `bytes[starts[row] .. ends[row]]`. A start of -1 is NULL. */
export interface Spans {
  readonly bytes: Uint8Array;
  readonly starts: Int32Array;
  readonly ends: Int32Array;
  /** The cells' total size, where it came free. */
  readonly size?: number;
}

/**
 * What a cell becomes in a `Float64Array`: for `scaled`, the number times `10^scale`, when that is a safe integer
 * with no rounding; for `float`, the finite double; for `boolean`, 0 or 1. A date or timestamp becomes microseconds
 * since 1970, when that is a safe integer or, as with 9999-12-31, a whole second below 2^58. An `instant` is a
 * timestamp that states its offset, and a `time` counts from midnight.
 */
export type NumberReading =
  | { readonly kind: 'scaled'; readonly scale: number }
  | { readonly kind: 'float' | 'date' | 'timestamp' | 'instant' | 'time' | 'boolean' };

/** In a column's numbers, marks a cell that is left to the exact reader. NULL is `NaN`. */
export const UNUSUAL = Number.POSITIVE_INFINITY;

export interface Numbers {
  readonly values: Float64Array;
  readonly unusualCount: number;
  /** At a scale of 0: every cell's text is known to be an integer in its standard form, unlike `007` or `7.0`. */
  readonly areStandard?: boolean;
}

/** Row `i` holds entry `picks[i]`, or NULL for -1. The picks lie in the heap. */
export interface Dictionary {
  readonly entries: Spans;
  readonly picks: Int32Array;
}

export interface Column {
  /** The cell as it stood in the input. Typed formats give its standard spelling, and nested values compact JSON. */
  text(row: number): string | null;
  spans(): Spans;
  /** A shortcut past `spans` for some rows, such as those that failed. `rows` lies in the heap. */
  spansAt?(rows: Int32Array): Spans | undefined;
  /** A shortcut past `spans`, where the cells are picked from far fewer texts. */
  dictionary?(): Dictionary | undefined;
  /** A shortcut past `spans`, where every cell's `text` is at hand already. */
  strings?(): readonly (string | null)[];
  /**
   * A shortcut past `text`, for standard spellings only. It may call any cell `UNUSUAL`, but never gives a number
   * that the exact reader would not. Without it, the numbers are decoded from `spans`. The caller may overwrite them.
   */
  numbers?(reading: NumberReading): Numbers | undefined;
  /** Whether the input held a number, boolean, array or object here and not a string. Absent for CSV. */
  isJsonLiteral?(row: number): boolean;
  /** A shortcut past `isJsonLiteral`: 1 or 0 for each row. A NULL's flag means nothing. */
  jsonLiterals?(): Uint8Array;

  /** As `spans`, but arrays and objects may keep their white space. */
  looseSpans?(): Spans;
  /** The elements of its arrays, where they can be had without reading its text as JSON. */
  elements?(): ArrayElements;
  /** For a column that is computed: by row, why it has no value. */
  readonly faults?: ReadonlyMap<number, string> | undefined;

  /** The type that a typed file gives the column. */
  readonly storedType?: DataType;
  /** Whether the format carries a type other than text, so that the options on spelling don't apply. */
  readonly isTyped?: boolean | undefined;
}

/** The elements of a column's arrays, end to end. There may be more than a batch holds. */
export interface ArrayElements {
  /** Those of `row` lie from `offsets[row]` up to the next offset. */
  readonly offsets: Int32Array;
  /** The rows that hold something other than an array or NULL. */
  readonly notArrays: readonly number[];
  values(): Column;
  /** An element that is no object has no fields. */
  readonly fields: Pick<Batch, 'column' | 'columnNames'>;
}

/** A spelling of a cell that needs no quotes. A number is a plain numeral with that many places. */
export type CellForm = 'text' | 'numeral' | 'date' | 'timestamp' | number;

export interface PlainRun {
  readonly names: readonly string[];
  /** Where every cell has its form: each row's cells, with the commas between them. */
  readonly cells: Spans | undefined;
}

export interface Extent {
  readonly start: number;
  readonly end: number;
}

export interface MalformedRecord {
  readonly row: number;
  readonly text: string;
  /** A sentence: "The record has 3 fields, but the header has 2." */
  readonly reason: string;
}

export type SuspicionKind = 'swallowed-records' | 'repeated-header' | 'single-quotes';

/** A record that is well formed, but was probably not meant as it was read. */
export interface Suspicion {
  /** The last is a value that differs from its partition folder's, in any format. */
  readonly kind: SuspicionKind | 'unlike-folder';
  readonly row: number;
}

/**
 * Some thousand records, as columns that are decoded when first asked for.
 * A batch is on loan: its memory is reused as soon as its reader is asked for the next one.
 */
export interface Batch {
  /** Malformed records count, with every cell NULL. */
  readonly length: number;
  readonly malformed: readonly MalformedRecord[];
  /** Lines of input that the batch covers, or 0 where the format has no lines. */
  readonly lineCount: number;
  /** Blank and separator-only lines that are no record. */
  readonly skippedLines: number;
  /** The header; for JSON and objects, the top-level fields of these records. */
  columnNames(): readonly string[];
  /** The columns that the part's folders give, unless a record has its own. Its text and its `jsonFields` lack them. */
  readonly partitionColumns?: readonly string[] | undefined;
  /** Undefined when the header lacks it, or no record here has the field. `address.zip` reaches a nested field. */
  column(name: string): Column | undefined;
  /**
   * For JSON text: the top-level fields of exactly these names, before `trim` and `null_values`. Nested values keep their
   * white space, and `jsonLiterals` tells a null, which is 1, from a missing field.
   */
  jsonFields?(names: readonly string[]): (Column | undefined)[];
  /** For JSON and objects: the text of the value under exactly these keys, where `column` would take other spellings too. */
  textUnder?(keys: readonly string[], row: number): string | null;
  /** The line on which the record starts, from 0 within the batch. Absent where the format has no lines. */
  line?(row: number): number;
  /** A shortcut past `line`, for every row. */
  lines?(): Int32Array;
  /** For a batch of a `FileRange`: the offsets in the file at which it starts and ends. */
  readonly extent?: Extent | undefined;
  /** The first of each kind among the rows from `from` up to `to`. */
  suspicions?(from: number, to: number): readonly Suspicion[];
  /** The record as UTF-8 with its line end, for CSV and JSON Lines. */
  raw?(row: number): Uint8Array;
  /** A shortcut past `raw`, for every row. */
  rawRecords?(): RawRecords | undefined;
  /** For CSV with commas: the given columns in their order, in runs that can be copied as they stand or else one by one. */
  plainRuns?(columns: readonly { readonly name: string; readonly form: CellForm | undefined }[]): PlainRun[];
  /** A shortcut past `column` for a few rows in ascending order: their cells, in the order of `columnNames`. */
  cellsAt?(rows: readonly number[]): TextRow[];
  /** What `raw` gives, as the input spelled it, where that is not UTF-8 and the reader was asked to keep it. */
  original?(row: number): Uint8Array;
  /** For Arrow and Parquet, a column's type in the file. The column need not have been read. */
  storedType?(name: string): DataType | undefined;
  /** For Arrow and Parquet, a column's cells as the file holds them: before `trim` and `null_values`, and bytes in hex. */
  stored?(name: string, row: number): string | null;
  /** A shortcut past `stored`: some rows of a column, as a file of this type holds them. */
  packed?(name: string, rows: Int32Array, type: PackedType): PackedColumn | undefined;
  /** For Arrow and Parquet, a way to keep the records without their text. */
  detach?(): DetachedBatch | undefined;
  /** The record as the caller gave it or as its JSON parses, for formats that nest. */
  document?(row: number): unknown;
  /** A typed table's `document` is only put together from its columns, which are more exact. */
  readonly isColumnar?: boolean | undefined;
}

export interface DetachedBatch {
  /** Plain data, on loan with the batch. */
  readonly data: unknown;
  /** Gives one batch of the same records from a copy of the data, on loan until it is ended. It holds on to no batch. */
  readonly restore: (data: unknown) => Iterator<Batch>;
}

/** A record starts at `bounds[row * stride]` and ends at the next number. `bytes` starts with the first, at `bounds[0]`. */
export interface RawRecords {
  readonly bytes: Uint8Array;
  readonly bounds: Int32Array;
  readonly stride: number;
}

/** Implements `Batch.rawRecords`, where the bounds are indexes in `bytes`. */
export function rawRecordsIn(bytes: Uint8Array, bounds: Int32Array, stride: number): RawRecords {
  return { bytes: bytes.subarray(bounds[0] ?? 0, bounds[bounds.length - stride + 1] ?? 0), bounds, stride };
}
