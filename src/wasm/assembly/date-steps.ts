// The steps that parse one date format. A step below 256 is a byte that must be there. TypeScript reads this file too.

export const YEAR = 256;
export const MONTH = 257;
export const DAY_OF_MONTH = 258;
export const HOUR = 259;
export const MINUTE = 260;
export const SECOND = 261;
export const SHORT_YEAR = 262;
export const MONTH_NAME = 263;
export const WEEKDAY = 264;
export const FRACTION = 265;
export const MERIDIEM = 266;
export const ZONE = 267;
export const EPOCH = 268;
/** Nothing, or a space and a time of day in any usual spelling. */
export const ANY_CLOCK = 269;
export const END = 270;
export const EPOCH_MILLIS = 271;
/** A spreadsheet's day number. */
export const SERIAL = 272;
/** Added to the step of a number that has two digits, and not one or two. */
export const TWO_DIGITS = 512;
