export type DataType =
  /**
   * A column with no declared type. Equality compares its text, while ordering and arithmetic infer each value's type.
   */
  | { readonly kind: 'untyped' }
  | TextType
  | { readonly kind: 'boolean' }
  | IntegerType
  /** Without `scale`, each value keeps its own. */
  | { readonly kind: 'decimal'; readonly precision?: number; readonly scale?: number }
  | { readonly kind: 'float' }
  | { readonly kind: 'date' | 'time' | 'timestamp' | 'instant' }
  | { readonly kind: 'interval' };

export interface TextType {
  readonly kind: 'text';
  readonly maxLength?: number;
  /** A UUID is checked for its shape, and its value is in lower case. */
  readonly uuid?: boolean;
  /**
   * What a database holds in place of plain text: bytes, an array, a struct or the like, or a CHAR whose padding a cast
   * would keep. It is tested as its text.
   */
  readonly holds?: 'binary' | 'nested' | 'padded';
  /** Those of a database's struct. */
  readonly fields?: readonly NamedType[];
  /** That of each element of a database's array. */
  readonly element?: DataType;
}

export interface IntegerType {
  readonly kind: 'integer';
  /** The size of the signed integer that holds it. If absent, it has no limit. */
  readonly bits?: 8 | 16 | 32 | 64;
  /** Set for an unsigned integer of this size. */
  readonly unsignedBits?: 8 | 16 | 32 | 64 | 128;
}

/** The least and the greatest value, where the type has them. */
export function integerRange({ bits, unsignedBits }: IntegerType): readonly [bigint, bigint] | undefined {
  if (unsignedBits !== undefined) return [0n, (1n << BigInt(unsignedBits)) - 1n];
  if (bits === undefined) return undefined;
  const half = 1n << BigInt(bits - 1);
  return [-half, half - 1n];
}

export function fitsInteger(value: bigint, { bits, unsignedBits }: IntegerType): boolean {
  if (unsignedBits !== undefined) return BigInt.asUintN(unsignedBits, value) === value;
  return bits === undefined || BigInt.asIntN(bits, value) === value;
}

/** Whether a typed format's column can hold nothing but values of the declared type, so that none need be looked at. */
export function alwaysFits(stored: DataType | undefined, declared: DataType): boolean {
  if (stored?.kind !== 'integer') return stored?.kind === declared.kind && ['float', 'boolean'].includes(stored.kind);
  // A narrower integer is stored in 32 bits, and the file may be wrong about its range.
  const bits = stored.bits === undefined ? undefined : (Math.max(stored.bits, 32) as 32 | 64);
  const range = integerRange({ kind: 'integer', ...(bits && { bits }) });
  return declared.kind === 'integer' && range !== undefined && range.every((end) => fitsInteger(end, declared));
}

export type TypeKind = DataType['kind'];

/** How a typed format holds a column, where its `DataType` does not say. The values of an `opaque` one have no one type. */
export type Storage = 'binary' | 'float32' | 'nanoseconds' | 'int96' | 'opaque' | Nesting;

/** A list has one member, and a map two: its key and its value. */
export interface Nesting {
  readonly kind: 'list' | 'struct' | 'map';
  readonly members: readonly (NamedType & { readonly storage?: Storage | undefined })[];
}

export interface NamedType {
  readonly name: string;
  readonly type: DataType;
  /** For a field of a database's struct: its column's name, and then each field's on the way. */
  readonly fieldPath?: readonly string[] | undefined;
}

export const UNTYPED: DataType = { kind: 'untyped' };
export const TEXT: DataType = { kind: 'text' };
export const BOOLEAN: DataType = { kind: 'boolean' };
export const INTEGER: DataType = { kind: 'integer' };
export const BIGINT: DataType = { kind: 'integer', bits: 64 };
export const DECIMAL: DataType = { kind: 'decimal' };
export const FLOAT: DataType = { kind: 'float' };
