// The scanner in assembly/ imports this file too, so it holds nothing but integer constants.

/** Fixed places in the scanner's memory, each with room for the longest batch. The block's text comes last. */
export const ROWS_AT = 0x1_0000;
export const FIELDS_AT = 0x6_0000;
export const SPANS_AT = 0xa_0000;
export const NUMBERS_AT = 0x12_0000;
export const TEXT_AT = 0x1b_0000;

/** A field on the tape is four 32-bit words: its key, its value's start (-1 for null) and end, and its kind. */
export const FIELD_WORDS = 4;
export const KIND_STRING = 0;
export const KIND_SCALAR = 1;
export const KIND_NESTED = 2;

/** A key is known by its address. Its first three words are its parent key, and its name's start and length. */
export const KEY_BYTES = 36;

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
