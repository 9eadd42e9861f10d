import { CR, keepQuotedEmpty, LF, padded, quote, SPACE, spare, stride } from './settings';

/** Where a column's first field starts is noted here; `startStep` leads to the next row's. */
@inline
export function firstStart(rows: u32, bounds: u32, column: u32): u32 {
  return column ? bounds + ((column - 1) << 2) : rows;
}

@inline
export function startStep(column: u32): u32 {
  return column ? stride << 2 : 12;
}

@inline
export function isLast(column: u32): bool {
  return column === stride - spare - 1;
}

@inline
export function isPadded(column: u32): bool {
  return padded && column > 0;
}

@inline
export function fieldStart(noted: u32, skipsSpace: bool): i32 {
  const start = load<i32>(noted);
  return skipsSpace ? start + i32(load<u8>(start) === SPACE) : start;
}

/** At or before the start if the field is empty. */
@inline
export function fieldEnd(noted: u32, endsLine: bool): i32 {
  const end = load<i32>(noted) - 1;
  return endsLine ? end - i32(load<u16>(end - 1) === ((u16(LF) << 8) | CR)) : end;
}

/** Fills `starts` and `ends`. Cells that hold a quote are unescaped to `scratch`, whose new end is returned. */
export function spans(rows: u32, bounds: u32, column: u32, length: u32, starts: u32, ends: u32, scratch: u32): u32 {
  const quoteByte = quote;
  const step = startStep(column);
  const endStep = stride << 2;
  const skipsSpace = isPadded(column);
  const endsLine = isLast(column);
  let startAt = firstStart(rows, bounds, column);
  let endAt = bounds + (column << 2);
  for (let out: u32 = 0; out < length << 2; out += 4, startAt += step, endAt += endStep) {
    let start = fieldStart(startAt, skipsSpace);
    let end = fieldEnd(endAt, endsLine);
    let isNull = end <= start;
    if (load<u8>(start) === quoteByte && !isNull) {
      start++;
      end--;
      isNull = start === end && !keepQuotedEmpty;
      if (nextQuote(start) < end) {
        const copy = scratch;
        scratch = unescape(start, end, scratch);
        start = copy;
        end = scratch;
      }
    }
    store<i32>(starts + out, start | -i32(isNull));
    store<i32>(ends + out, end | -i32(isNull));
  }
  return scratch;
}

/** The closing quote ends the search. */
@inline
function nextQuote(at: i32): i32 {
  const quotes = i8x16.splat(quote);
  let found = i8x16.bitmask(i8x16.eq(v128.load(at), quotes));
  while (!found) {
    at += 16;
    found = i8x16.bitmask(i8x16.eq(v128.load(at), quotes));
  }
  return at + ctz(found);
}

function unescape(at: i32, end: i32, out: u32): u32 {
  const quotes = i8x16.splat(quote);
  while (at < end) {
    const text = v128.load(at);
    v128.store(out, text);
    const plain = ctz(i8x16.bitmask(i8x16.eq(text, quotes)) | 0x10000);
    if (at + plain >= end) return out + end - at;
    const isPair = i32(plain < 16);
    out += plain + isPair;
    at += plain + (isPair << 1);
  }
  return out;
}
