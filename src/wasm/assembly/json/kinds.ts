// The kinds of value that JSON Schema tells apart. The engine imports this file too, so it holds only integer constants.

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
