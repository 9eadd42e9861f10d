export const LF: u8 = 0x0a;
export const CR: u8 = 0x0d;
export const SPACE: u8 = 0x20;
/** Never occurs in UTF-8, so it stands for a setting that is off. */
export const NO_BYTE: u8 = 0xff;
export const UNUSUAL: f64 = Infinity;

export let delimiter: u8 = 0;
export let quote: u8 = 0;
export let comment: u8 = 0;
/** Fields in a regular record, of which the last `spare` are empty. */
export let stride: u32 = 0;
export let spare: u32 = 0;
export let padded: bool = false;
export let keepQuotedEmpty: bool = false;

export function configure(
  delimiterByte: u8,
  quoteByte: u8,
  commentByte: u8,
  fields: u32,
  spareFields: u32,
  isPadded: bool,
  keepsQuotedEmpty: bool,
): void {
  delimiter = delimiterByte;
  quote = quoteByte;
  comment = commentByte;
  stride = fields;
  spare = spareFields;
  padded = isPadded;
  keepQuotedEmpty = keepsQuotedEmpty;
}
