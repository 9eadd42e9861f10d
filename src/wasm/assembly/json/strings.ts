import { FAULT_ESCAPE, FAULT_STRING, FAULT_SURROGATE } from './codes';
import { fail } from './state';

/** The last string read, unescaped: in place, or in the arena if it had escapes. */
export let stringStart: usize = 0;
export let stringEnd: usize = 0;
let arena: usize = 0;

export function resetArena(start: usize): void {
  arena = start;
}

/** Finds the first quote, backslash or control character. Zeros follow the text, so there is always one. */
function findSpecial(from: usize): usize {
  let at = from;
  while (true) {
    const chunk = v128.load(at);
    const quoted = v128.or(i8x16.eq(chunk, i8x16.splat(0x22)), i8x16.eq(chunk, i8x16.splat(0x5c)));
    const found = i8x16.bitmask(v128.or(quoted, i8x16.lt_u(chunk, i8x16.splat(0x20))));
    if (found !== 0) return at + ctz(found);
    at += 16;
  }
}

/** `start` follows the opening quote. */
export function scanString(start: usize): usize {
  const end = inline.always(findSpecial(start));
  if (load<u8>(end) !== 0x22) return scanEscapedString(start);
  stringStart = start;
  stringEnd = end;
  return end + 1;
}

function scanEscapedString(start: usize): usize {
  stringStart = arena;
  let at = start;
  while (at !== 0) {
    const special = findSpecial(at);
    for (; at < special; at++) put(load<u8>(at));
    if (load<u8>(at) === 0x22) {
      stringEnd = arena;
      return at + 1;
    }
    at = load<u8>(at) === 0x5c ? scanEscape(at) : fail(FAULT_STRING, at);
  }
  return 0;
}

function scanEscape(at: usize): usize {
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

function scanUnicodeEscape(at: usize): usize {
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

function readHex(start: usize): i32 {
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
  store<u8>(arena++, byte);
}
