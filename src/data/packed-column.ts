// Columns on their way to Parquet or Arrow, with their values as the file will hold them.

/** A column's type in the file. A `unit` is in nanoseconds. */
export type StoredType =
  | { readonly kind: 'text' | 'binary' | 'uuid' | 'boolean' }
  | { readonly kind: 'integer' | 'float'; readonly bits: number }
  | { readonly kind: 'decimal'; readonly precision: number; readonly scale: number }
  | { readonly kind: 'date' | 'time' | 'timestamp' | 'instant'; readonly unit: number }
  | NestedType;

/** Until it reaches its encoder, each value is packed as text: the JSON of a `NestedCell`. */
export interface NestedType {
  readonly kind: 'list' | 'struct' | 'map';
  readonly members: readonly { readonly name: string; readonly type: StoredType }[];
}

export function isNested(type: StoredType): type is NestedType {
  return 'members' in type;
}

/** How a format lays out the values of a type. A boolean is a byte of 0 or 1. */
export interface Layout {
  /** In bytes, or 0 where values differ in size. */
  readonly width: number;
  readonly isBigEndian?: boolean;
}

export type PackedType = StoredType & Layout;

/** Values end to end. None is NULL. */
export interface PackedValues {
  readonly bytes: Uint8Array;
  /** Where they differ in size, value `i` runs from `offsets[i]` up to `offsets[i + 1]`. */
  readonly offsets?: Int32Array | undefined;
}

/** Row `i` holds the value at `picks[i]`, or NULL for -1. */
export interface PackedColumn extends PackedValues {
  readonly picks: Int32Array;
  /** Its `bytes` never change, and later tables may have the same. */
  readonly isDictionary?: boolean;
}

export interface PackedTable {
  readonly length: number;
  readonly columns: readonly PackedColumn[];
}

export interface PackedSchema {
  readonly columns: readonly { readonly name: string; readonly type: PackedType }[];
  readonly metadata?: ReadonlyMap<string, string> | undefined;
}

/** The usual width of a type's values. */
export function widthOfType(type: StoredType): number {
  if (isNested(type)) return 0;
  if ('bits' in type) return type.bits / 8;
  if (type.kind === 'decimal') return type.precision > 38 ? 32 : 16;
  return { text: 0, binary: 0, uuid: 16, boolean: 1, date: 4, time: 8, timestamp: 8, instant: 8 }[type.kind];
}
