import type { DataType, TypeKind } from '../../data/data-type.js';
import type { Value } from '../../data/value.js';
import type { Typed } from '../tree.js';

export const TIMESTAMP: DataType = { kind: 'timestamp' };
export const INSTANT: DataType = { kind: 'instant' };
export const INTERVAL: DataType = { kind: 'interval' };

/** Each list runs from the narrowest kind to the widest. */
const NUMBER_KINDS: readonly TypeKind[] = ['integer', 'decimal', 'float'];
const DATE_KINDS: readonly TypeKind[] = ['date', 'timestamp', 'instant'];

export function isNumber({ kind }: DataType): boolean {
  return NUMBER_KINDS.includes(kind);
}

export function isDateLike({ kind }: DataType): boolean {
  return DATE_KINDS.includes(kind);
}

export function isExact({ kind }: DataType): boolean {
  return kind === 'integer' || kind === 'decimal';
}

/** An untyped value is text until something reads it otherwise. */
export function isText({ kind }: DataType): boolean {
  return kind === 'text' || kind === 'untyped';
}

/** The type without its size or scale. */
export function unsized(type: DataType): DataType {
  return type.kind === 'text' && type.uuid ? { kind: 'text', uuid: true } : { kind: type.kind };
}

/** The type that holds the values of both, if there is one. */
export function wider(a: DataType, b: DataType): DataType | undefined {
  if (a.kind === 'text' && b.kind === 'text' && !(a.uuid && b.uuid)) return { kind: 'text' };
  if (a.kind === b.kind) return unsized(a);
  const kinds = [NUMBER_KINDS, DATE_KINDS].find((family) => family.includes(a.kind) && family.includes(b.kind));
  return kinds && unsized(kinds.indexOf(a.kind) > kinds.indexOf(b.kind) ? a : b);
}

export function canCast(from: DataType, to: DataType): boolean {
  const kinds = [from.kind, to.kind];
  if (to.kind === 'text' && to.uuid) return from.kind === 'text' || from.kind === 'untyped';
  if (kinds.includes('text') || kinds.includes('untyped') || wider(from, to)) return true;
  if (to.kind === 'time') return from.kind === 'timestamp' || from.kind === 'instant';
  return kinds.includes('boolean') && kinds.includes('integer');
}

export function constant(value: Value, type: DataType): Typed {
  return { kind: 'constant', value, type };
}
