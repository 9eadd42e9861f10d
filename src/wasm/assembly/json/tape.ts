// The tape lists the fields of each record in order. A field is three words: its key's address plus its kind, and its
// value's start and end, which are -1 for null.

export const FIELD_BYTES = 12;
export const FIELD_START = 4;
export const FIELD_END = 8;

/** A string has neither flag, and an array or object has both. */
export const IS_LITERAL: u32 = 1;
export const IS_NESTED: u32 = 2;

/** The tape grows up from the start of the free space, and the keys grow down from its end. */
export let freeStart: u32 = 0;
export let freeEnd: u32 = 0;

@inline
export function setFreeStart(address: u32): void {
  freeStart = address;
}

@inline
export function setFreeEnd(address: u32): void {
  freeEnd = address;
}

@inline
export function keyOf(field: u32): u32 {
  return load<u32>(field) & ~(IS_LITERAL | IS_NESTED);
}
