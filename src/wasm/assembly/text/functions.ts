// SQL's text functions, with the meanings of expression/functions/text.ts.

import { copy } from './write';
import { UNUSUAL } from '../vectors';
import {
  codePointOf,
  countCharacters,
  find,
  nextCharacter,
  previousCharacter,
  sharedBytes,
  skipBack,
  skipForward,
  writeCodePoint,
} from './characters';
import {
  count,
  fits,
  holdsSurrogate,
  lacking,
  mapTexts,
  measureTexts,
  otherCount,
  second,
  secondEnd,
  space,
  span,
  table,
  text,
  textEnd,
  third,
  thirdEnd,
  UNSURE,
} from './rows';

export function textLengths(call: u32): u32 {
  return measureTexts(call, () => f64(countCharacters(text, textEnd)));
}

/** Negative, zero or positive. The order of UTF-8 bytes is that of code points. */
export function textOrders(call: u32): u32 {
  return measureTexts(call, () => {
    const size = min(textEnd - text, secondEnd - second);
    const shared = sharedBytes(text, second, size);
    if (shared === size) return f64(i32(textEnd - text) - i32(secondEnd - second));
    const a = i32(load<u8>(text + shared));
    const b = i32(load<u8>(second + shared));
    // A lone surrogate beside a whole pair is ordered by what follows it.
    return min(a, b) === 0xed && max(a, b) >= 0xf0 ? UNUSUAL : f64(a - b);
  });
}

/** 1 if the text is LIKE the second, with a backslash as its escape. A mismatch goes back only to the last `%`. */
export function textLikes(call: u32): u32 {
  return measureTexts(call, () => {
    if (holdsSurrogate(text, textEnd) || holdsSurrogate(second, secondEnd)) return UNUSUAL;
    // Such a pattern may be a fault, and long ones could take quadratic time.
    if ((second < secondEnd && load<u8>(secondEnd - 1) === 0x5c) || secondEnd - second > 256) return UNUSUAL;
    let at = text;
    let next = second;
    let retryAt: u32 = 0;
    let retryNext: u32 = 0;
    while (at < textEnd) {
      const symbol = next < secondEnd ? i32(load<u8>(next)) : -1;
      const literal = next + u32(symbol === 0x5c);
      if (symbol === 0x25) {
        retryNext = ++next;
        retryAt = at;
        if (next === secondEnd) return 1;
      } else if (symbol === 0x5f) {
        at = nextCharacter(at, textEnd);
        next++;
      } else if (symbol >= 0 && load<u8>(literal) === load<u8>(at)) {
        at++;
        next = literal + 1;
      } else if (retryNext === 0) return 0;
      else {
        at = retryAt = nextCharacter(retryAt, textEnd);
        next = retryNext;
      }
    }
    while (next < secondEnd && load<u8>(next) === 0x25) next++;
    return f64(next === secondEnd);
  });
}

export function textPositions(call: u32): u32 {
  return measureTexts(call, () => {
    if (second === secondEnd) return 1;
    if (holdsSurrogate(second, secondEnd)) return UNUSUAL;
    const found = find(text, textEnd, second, secondEnd);
    return found === textEnd ? 0 : f64(countCharacters(text, found) + 1);
  });
}

export function textsStartWith(call: u32): u32 {
  return measureTexts(call, () => {
    const size = secondEnd - second;
    if (holdsSurrogate(second, secondEnd)) return UNUSUAL;
    return f64(i32(size <= textEnd - text && sharedBytes(text, second, size) === size));
  });
}

export function leftTexts(call: u32): u32 {
  return mapTexts(call, () => span(text, count < 0 ? skipBack(text, textEnd, -count) : skipForward(text, textEnd, count)));
}

export function rightTexts(call: u32): u32 {
  return mapTexts(call, () => span(count < 0 ? skipForward(text, textEnd, -count) : skipBack(text, textEnd, count), textEnd));
}

export function textsFrom(call: u32): u32 {
  return mapTexts(call, () => span(skipForward(text, textEnd, count - 1), textEnd));
}

export function substrings(call: u32): u32 {
  return mapTexts(call, () => {
    if (otherCount < 0) return UNSURE;
    const start = skipForward(text, textEnd, count - 1);
    return span(start, skipForward(start, textEnd, otherCount + min(count - 1, 0)));
  });
}

@inline
function isTrimmed(start: u32, end: u32): bool {
  if (secondEnd - second === 1) return load<u8>(start) === load<u8>(second);
  return find(second, secondEnd, start, end) < secondEnd;
}

@inline
function trimmedStart(): u32 {
  let at = text;
  while (at < textEnd && isTrimmed(at, nextCharacter(at, textEnd))) at = nextCharacter(at, textEnd);
  return at;
}

@inline
function trimmedTo(start: u32): i64 {
  let at = textEnd;
  while (at > start && isTrimmed(previousCharacter(start, at), at)) at = previousCharacter(start, at);
  return span(start, at);
}

/** The usual case: one byte is trimmed, and neither end has it. */
@inline
function isTrimmedAlready(): bool {
  return secondEnd - second === 1 && load<u8>(text) !== load<u8>(second) && load<u8>(textEnd - 1) !== load<u8>(second);
}

export function trimTexts(call: u32): u32 {
  return mapTexts(call, () => (isTrimmedAlready() ? span(text, textEnd) : trimmedTo(trimmedStart())));
}

export function trimStarts(call: u32): u32 {
  return mapTexts(call, () => span(trimmedStart(), textEnd));
}

export function trimEnds(call: u32): u32 {
  return mapTexts(call, () => trimmedTo(text));
}

export function splitParts(call: u32): u32 {
  return mapTexts(call, () => {
    if (count === 0 || holdsSurrogate(second, secondEnd)) return UNSURE;
    const size = secondEnd - second;
    if (size === 0) return span(text, abs(count) === 1 ? textEnd : text);
    let skipped = count < 0 ? count + f64(occurrences()) + 1 : count - 1;
    let start = text;
    let end = find(start, textEnd, second, secondEnd);
    for (; skipped > 0 && end < textEnd; skipped--) {
      start = end + size;
      end = find(start, textEnd, second, secondEnd);
    }
    return span(start, skipped === 0 ? end : start);
  });
}

function occurrences(): u32 {
  let found: u32 = 0;
  for (let at = find(text, textEnd, second, secondEnd); at < textEnd; found++) {
    at = find(at + secondEnd - second, textEnd, second, secondEnd);
  }
  return found;
}

export function joinTexts(call: u32): u32 {
  return mapTexts(call, () => {
    const size = f64(textEnd - text) + f64(secondEnd - second);
    return fits(size) ? span(space, copy(second, secondEnd - second, copy(text, textEnd - text, space))) : lacking(size);
  });
}

export function replaceTexts(call: u32): u32 {
  return mapTexts(call, () => {
    if (holdsSurrogate(second, secondEnd)) return UNSURE;
    let found = second === secondEnd ? textEnd : find(text, textEnd, second, secondEnd);
    if (found === textEnd) return span(text, textEnd);
    const growth = f64(thirdEnd - third) - f64(secondEnd - second);
    const size = f64(textEnd - text) + (growth > 0 ? growth * f64(occurrences()) : 0);
    if (!fits(size)) return lacking(size);
    let at = text;
    let out = space;
    for (; found < textEnd; found = find(at, textEnd, second, secondEnd)) {
      out = copy(third, thirdEnd - third, copy(at, found - at, out));
      at = found + secondEnd - second;
    }
    return span(space, copy(at, textEnd - at, out));
  });
}

export function translateTexts(call: u32): u32 {
  return mapTexts(call, () => {
    const size = f64(textEnd - text) * 4;
    if (!fits(size)) return lacking(size);
    let out = space;
    for (let at = text; at < textEnd; ) {
      const next = nextCharacter(at, textEnd);
      const found = find(second, secondEnd, at, next);
      const target = found < secondEnd ? skipForward(third, thirdEnd, f64(countCharacters(second, found))) : 0;
      if (target === 0) out = copy(at, next - at, out);
      else if (target < thirdEnd) out = copy(target, nextCharacter(target, thirdEnd) - target, out);
      at = next;
    }
    return span(space, out);
  });
}

export function reverseTexts(call: u32): u32 {
  return mapTexts(call, () => {
    if (!fits(f64(textEnd - text))) return lacking(f64(textEnd - text));
    let out = space;
    for (let at = textEnd; at > text; ) {
      const start = previousCharacter(text, at);
      out = copy(start, at - start, out);
      at = start;
    }
    return span(space, out);
  });
}

export function repeatTexts(call: u32): u32 {
  return mapTexts(call, () => {
    const size = f64(textEnd - text) * max(count, 0);
    if (!fits(size)) return lacking(size);
    let out = space;
    while (out < space + u32(size)) out = copy(text, textEnd - text, out);
    return span(space, out);
  });
}

function pad(isBefore: bool): i64 {
  let missing = count - f64(countCharacters(text, textEnd));
  if (missing <= 0 || second === secondEnd) return span(text, skipForward(text, textEnd, count));
  const size = f64(textEnd - text) + missing * 4;
  if (!fits(size)) return lacking(size);
  let out = isBefore ? space : copy(text, textEnd - text, space);
  for (const characters = f64(countCharacters(second, secondEnd)); missing > 0; missing -= characters) {
    out = copy(second, skipForward(second, secondEnd, missing) - second, out);
  }
  return span(space, isBefore ? copy(text, textEnd - text, out) : out);
}

export function padStarts(call: u32): u32 {
  return mapTexts(call, () => pad(true));
}

export function padEnds(call: u32): u32 {
  return mapTexts(call, () => pad(false));
}

/** Flips the 26 letters from `first`. For the rest of the basic plane, the table has the bits that change. */
function changeCase(first: i8): i64 {
  const size = f64(textEnd - text) * 2;
  if (!fits(size)) return lacking(size);
  let out = space;
  for (let at = text; at < textEnd; ) {
    const bytes = v128.load(at);
    const letters = i8x16.lt_u(i8x16.sub(bytes, i8x16.splat(first)), i8x16.splat(26));
    v128.store(out, v128.xor(bytes, v128.and(letters, i8x16.splat(0x20))));
    const ascii = min<u32>(ctz(i8x16.bitmask(bytes) | 0x10000), textEnd - at);
    at += ascii;
    out += ascii;
    if (ascii === 16 || at === textEnd) continue;
    const next = nextCharacter(at, textEnd);
    const codePoint = codePointOf(at, next);
    // The other scripts with capitals lie below the emoji.
    if (codePoint >= 0x10000 && codePoint < 0x1f000) return UNSURE;
    out = writeCodePoint(codePoint < 0x10000 ? codePoint ^ load<u16>(table + (codePoint << 1)) : codePoint, out);
    at = next;
  }
  return span(space, out);
}

export function lowerTexts(call: u32): u32 {
  return mapTexts(call, () => changeCase(0x41));
}

export function upperTexts(call: u32): u32 {
  return mapTexts(call, () => changeCase(0x61));
}

/** Takes the first text where the truth is TRUE, and otherwise the second. The spans that it writes are addresses. */
export function chooseTexts(
  truths: u32,
  firstBytes: u32,
  firstStarts: u32,
  firstEnds: u32,
  secondBytes: u32,
  secondStarts: u32,
  secondEnds: u32,
  length: u32,
  starts: u32,
  ends: u32,
): void {
  for (let at: u32 = 0; at < length << 2; at += 4, truths++) {
    const isFirst = load<u8>(truths) === 1;
    const bytes = select<u32>(firstBytes, secondBytes, isFirst);
    const start = load<u8>(truths) === 3 ? -2 : load<i32>(select<u32>(firstStarts, secondStarts, isFirst) + at);
    store<i32>(starts + at, start < 0 ? start : bytes + start);
    store<i32>(ends + at, start < 0 ? start : bytes + load<u32>(select<u32>(firstEnds, secondEnds, isFirst) + at));
  }
}
