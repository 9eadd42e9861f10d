// TypeScript imports this file too, so it holds nothing but integer constants. Sizes and offsets are in bytes.

/** A row is a record's start and end in the text, and the start and end of its fields on the tape. */
export const ROW_BYTES = 16;
export const ROW_END = 4;
export const ROW_FIELDS = 8;
export const ROW_FIELDS_END = 12;

/** A key is known by its address. Its entry starts with its parent key, which is the root for a top-level field. */
export const KEY_BYTES = 44;
export const KEY_NAME = 4;
export const KEY_NAME_LENGTH = 8;
/** The next key that was met, or 0. The list starts at the root. */
export const KEY_NEXT = 12;
/** Set by `markJsonKeys`. */
export const KEY_IS_USED = 16;

/** A column's entry starts with its key and the addresses of its arrays. The rest starts as zeros, and is filled in. */
export const COLUMN_BYTES = 28;
export const COLUMN_STARTS = 4;
export const COLUMN_ENDS = 8;
export const COLUMN_FLAGS = 12;
/** The cells' total size. */
export const COLUMN_SIZE = 16;
/** 0 if no row has the key. */
export const COLUMN_KIND = 20;
export const HAS_CELLS = 1;
export const HAS_NESTED_CELLS = 3;

export const FAULT_VALUE = 1;
export const FAULT_KEY = 2;
export const FAULT_COLON = 3;
export const FAULT_OBJECT_END = 4;
export const FAULT_ARRAY_END = 5;
export const FAULT_STRING = 6;
export const FAULT_ESCAPE = 7;
export const FAULT_SURROGATE = 8;
export const FAULT_NUMBER = 9;
export const FAULT_REPEATED_KEY = 10;
export const FAULT_DEPTH = 11;
export const FAULT_WIDTH = 12;
export const FAULT_NOT_OBJECT = 13;
export const FAULT_TRAILING = 14;
/** The record is to be scanned again after `giveJsonSpace`. */
export const FAULT_NO_SPACE = 15;

// The kinds of value that JSON Schema tells apart.

export const ABSENT = 0;
export const NULL_VALUE = 1;
export const FALSE_VALUE = 2;
export const TRUE_VALUE = 3;
/** Numbers that their doubles print, as any of 15 digits is. Two of them are equal if their doubles are. */
export const INTEGER = 4;
export const FRACTION = 5;
/** Numbers that are known only to the nearest double. */
export const LONG_INTEGER = 6;
export const LONG_FRACTION = 7;
export const STRING = 8;
export const ARRAY = 9;
export const OBJECT = 10;
/** A value that is present, but that the kernels could not read. */
export const UNKNOWN = 11;
export const KIND_COUNT = 12;

export const MOST_EXACT_DIGITS = 15;
