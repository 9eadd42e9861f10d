import { copy } from '../text/write';
import { FAULT_ESCAPE, FAULT_STRING, FAULT_SURROGATE } from './codes';
import { fail } from './faults';

/** The last string read, unescaped: in place, or in the scratch space if it had escapes. */
export let stringStart: u32 = 0;
export let stringEnd: u32 = 0;
let scratch: u32 = 0;

export function setScratch(start: u32): void {
  scratch = start;
}

/** V8 builds a literal vector anew at each use, which costs more than loading it. */
const MARKS = memory.data<u32>([0x22222222, 0x5c5c5c5c, 0x1f1f1f1f]);

/** Finds the first quote, backslash or control character. Zeros follow the text, so there is always one. */
@inline
export function findSpecial(from: u32): u32 {
  let at = from;
  let found = specialsAt(at);
  while (found === 0) {
    at += 16;
    found = specialsAt(at);
  }
  return at + ctz(found);
}

@inline
function specialsAt(at: u32): i32 {
  const chunk = v128.load(at);
  const marks = v128.or(i8x16.eq(chunk, v128.load32_splat(MARKS)), i8x16.eq(chunk, v128.load32_splat(MARKS, 4)));
  return i8x16.bitmask(v128.or(marks, i8x16.eq(i8x16.min_u(chunk, v128.load32_splat(MARKS, 8)), chunk)));
}

/** `start` follows the opening quote. */
export function scanString(start: u32): u32 {
  const end = findSpecial(start);
  if (load<u8>(end) !== 0x22) return scanEscapedString(start);
  stringStart = start;
  stringEnd = end;
  return end + 1;
}

function scanEscapedString(start: u32): u32 {
  stringStart = scratch;
  let at = start;
  while (at !== 0) {
    const special = findSpecial(at);
    scratch = copy(at, special - at, scratch);
    at = special;
    if (load<u8>(at) === 0x22) {
      stringEnd = scratch;
      return at + 1;
    }
    at = load<u8>(at) === 0x5c ? scanEscape(at) : fail(FAULT_STRING, at);
  }
  return 0;
}

function scanEscape(at: u32): u32 {
  const letter = load<u8>(at + 1);
  if (letter === 0x75) return scanUnicodeEscape(at);
  if (letter === 0x22 || letter === 0x5c || letter === 0x2f) put(letter);
  else if (letter === 0x6e) put(0x0a);
  else if (letter === 0x72) put(0x0d);
  else if (letter === 0x74) put(0x09);
  else if (letter === 0x62) put(0x08);
  else if (letter === 0x66) put(0x0c);
  else return fail(FAULT_ESCAPE, at);
  return at + 2;
}

function scanUnicodeEscape(at: u32): u32 {
  const unit = readHex(at + 2);
  if (unit < 0) return fail(FAULT_ESCAPE, at);
  if ((unit & 0xf800) !== 0xd800) {
    putCodePoint(unit);
    return at + 6;
  }
  const low = load<u16>(at + 6) === 0x755c ? readHex(at + 8) : -1;
  if (unit >= 0xdc00 || low < 0xdc00 || low > 0xdfff) return fail(FAULT_SURROGATE, at);
  putCodePoint(0x10000 + ((unit - 0xd800) << 10) + (low - 0xdc00));
  return at + 12;
}

function readHex(start: u32): i32 {
  let value = 0;
  for (let at = start; at < start + 4; at++) {
    const digit = u32(load<u8>(at)) - 0x30;
    const letter = (u32(load<u8>(at)) | 0x20) - 0x61;
    if (digit > 9 && letter > 5) return -1;
    value = (value << 4) | (digit <= 9 ? digit : letter + 10);
  }
  return value;
}

function putCodePoint(point: i32): void {
  const following = i32(point >= 0x80) + i32(point >= 0x800) + i32(point >= 0x10000);
  put(following === 0 ? point : (0xff80 >> following) | (point >> (6 * following)));
  for (let left = following - 1; left >= 0; left--) put(0x80 | ((point >> (6 * left)) & 0x3f));
}

function put(byte: i32): void {
  store<u8>(scratch++, byte);
}
