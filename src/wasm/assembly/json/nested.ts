// Opens the arrays and objects that lie in a column's cells.
import { LINE_FEED, RETURN } from '../text/write';
import { rootKey } from './keys';
import { ARRAY, UNKNOWN } from './kinds';
import { NULL_WORD } from './scalars';
import { stringEnd, stringStart } from './strings';
import { scanValue, skipSpace } from './values';

const EMPTY_OBJECT: u16 = 0x7d7b;
const TAB: u8 = 0x09;

/** Writes each cell of the wanted kind as a line, and `{}` for any other. Gives the end, after which it puts zeros. */
export function cellsToLines(bytes: u32, starts: u32, ends: u32, kinds: u32, wanted: u8, length: u32, out: u32): u32 {
  const feeds = i8x16.splat(LINE_FEED);
  const returns = i8x16.splat(RETURN);
  const tabs = i8x16.splat(TAB);
  for (let row: u32 = 0; row < length; row++) {
    let size: u32 = 2;
    store<u16>(out, EMPTY_OBJECT);
    if (load<u8>(kinds + row) === wanted) {
      const start = load<u32>(starts + (row << 2));
      size = load<u32>(ends + (row << 2)) - start;
      for (let done: u32 = 0; done < size; done += 16) {
        const text = v128.load(bytes + start + done);
        // Like a line end, a tab is white space between tokens, and a fault within a string.
        v128.store(out + done, v128.bitselect(tabs, text, v128.or(i8x16.eq(text, feeds), i8x16.eq(text, returns))));
      }
    }
    out += size;
    store<u8>(out++, LINE_FEED);
  }
  memory.fill(out, 0, 32);
  return out;
}

/**
 * Writes the items of the arrays that `cellsToLines` left at `at`, as a column's cells, and the offset of each array's
 * first. An array that is not valid, or whose items go beyond `mostItems`, gets none and becomes UNKNOWN.
 */
export function scanJsonItems(
  at: u32,
  kinds: u32,
  length: u32,
  mostItems: u32,
  offsets: u32,
  starts: u32,
  ends: u32,
  flags: u32,
): void {
  let count: u32 = 0;
  for (let row: u32 = 0; row < length; row++, at++) {
    store<u32>(offsets + (row << 2), count);
    if (load<u8>(kinds + row) !== ARRAY) {
      at += 2;
      continue;
    }
    let next = count;
    let isValid = true;
    at = skipSpace(at + 1);
    if (load<u8>(at) !== 0x5d) {
      while (true) {
        const end = next < mostItems ? scanValue(at, rootKey, 1, false) : 0;
        isValid = end !== 0;
        if (!isValid) break;
        const isString = load<u8>(at) === 0x22;
        const isNull = load<u32>(at) === NULL_WORD;
        store<i32>(starts + (next << 2), isString ? stringStart : isNull ? -1 : at);
        store<i32>(ends + (next << 2), isString ? stringEnd : isNull ? -1 : end);
        store<u8>(flags + next++, u8(!isString));
        at = inline.always(skipSpace(end));
        if (load<u8>(at) !== 0x2c) break;
        at = inline.always(skipSpace(at + 1));
      }
    }
    if (isValid && load<u8>(at) === 0x5d && load<u8>(at + 1) === LINE_FEED) count = next;
    else store<u8>(kinds + row, UNKNOWN);
    while (load<u8>(at) !== LINE_FEED) at++;
  }
  store<u32>(offsets + (length << 2), count);
}
