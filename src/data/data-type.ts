export type DataType =
  /** An undeclared column: text where identity matters, and otherwise whatever each value spells. */
  | { readonly kind: 'untyped' }
  /** A UUID is checked for its shape, and its value is in lower case. */
  | { readonly kind: 'text'; readonly maxLength?: number; readonly uuid?: boolean }
  | { readonly kind: 'boolean' }
  /** Without `bits`, any size. */
  | { readonly kind: 'integer'; readonly bits?: 8 | 16 | 32 | 64 }
  /** Without `scale`, each value keeps its own. */
  | { readonly kind: 'decimal'; readonly precision?: number; readonly scale?: number }
  | { readonly kind: 'float' }
  | { readonly kind: 'date' | 'time' | 'timestamp' | 'instant' }
  | { readonly kind: 'interval' };

export type TypeKind = DataType['kind'];

export interface NamedType {
  readonly name: string;
  readonly type: DataType;
}

export const UNTYPED: DataType = { kind: 'untyped' };
export const TEXT: DataType = { kind: 'text' };
export const BOOLEAN: DataType = { kind: 'boolean' };
export const INTEGER: DataType = { kind: 'integer' };
export const DECIMAL: DataType = { kind: 'decimal' };
export const FLOAT: DataType = { kind: 'float' };
