import { CR, comment, delimiter, LF, NO_BYTE, quote, spare, stride } from './settings';

/** V8 builds a literal vector anew on each turn of a loop, but keeps one that was loaded. */
const LINE_END_BYTES = memory.data<u8>([LF, CR]);

/** Adds the records and lines from `from` on to the two `counts`, and gives the start of the first that it leaves. */
export function skim(from: u32, to: u32, mostRecords: u32, counts: u32): u32 {
  if (comment === NO_BYTE) from = skimUnquoted(from, to, mostRecords, counts);
  return sweep(from, to, mostRecords, counts, 0, 0, false, true);
}

/** Like `skim`, and notes each record's start, end and line in `rows`, and where each field stops in `bounds`. */
export function scan(from: u32, to: u32, mostRecords: u32, counts: u32, rows: u32, bounds: u32): u32 {
  if (comment === NO_BYTE) from = scanUnquoted(from, to, mostRecords, counts, rows, bounds);
  return sweep(from, to, mostRecords, counts, rows, bounds, true, true);
}

// Up to the first quote, a step takes a third less work.

function skimUnquoted(from: u32, to: u32, mostRecords: u32, counts: u32): u32 {
  return sweep(from, to, mostRecords, counts, 0, 0, false, false);
}

function scanUnquoted(from: u32, to: u32, mostRecords: u32, counts: u32, rows: u32, bounds: u32): u32 {
  return sweep(from, to, mostRecords, counts, rows, bounds, true, false);
}

/** Takes 64 bytes a step, one bit each. Quotes are paired by parity, which holds up to the first stray one. */
@inline
function sweep(from: u32, to: u32, mostRecords: u32, counts: u32, rows: u32, bounds: u32, takesFields: bool, takesQuotes: bool): u32 {
  const delimiters = i8x16.splat(delimiter);
  const quotes = i8x16.splat(quote);
  const lineFeeds = v128.load8_splat(LINE_END_BYTES);
  const returns = v128.load8_splat(LINE_END_BYTES, 1);
  let records = load<u32>(counts);
  let lines = load<u32>(counts, 4);
  let recordStart = from;
  let recordLine = lines;
  let fields = records * stride;
  // What the last byte of the step before means for the first of this one.
  let wasInside: u64 = 0;
  let mayOpen: u64 = 1;
  let wasClose: u64 = 0;
  let wasEnd: u64 = 1;
  let wasReturn: u64 = 0;

  for (let at = from; at < to; at += 64) {
    const a = v128.load(at);
    const b = v128.load(at, 16);
    const c = v128.load(at, 32);
    const d = v128.load(at, 48);
    const lineFeed = matches(a, b, c, d, lineFeeds);
    const carriageReturn = rareMatches(a, b, c, d, returns);
    const separator = matches(a, b, c, d, delimiters);
    if (!takesQuotes && hasMatch(a, b, c, d, quotes)) break;
    const anyQuote: u64 = takesQuotes ? matches(a, b, c, d, quotes) : 0;
    let lineEnd = lineFeed;
    if (carriageReturn) lineEnd |= carriageReturn & ~((lineFeed >> 1) | (u64(load<u8>(at, 64) === LF) << 63));

    const inside: u64 = takesQuotes ? runningParity(anyQuote) ^ wasInside : 0;
    const close = anyQuote & ~inside;
    const boundary = ((separator | lineFeed | carriageReturn) & ~inside) | close;
    let irregular = anyQuote & inside & ~((boundary << 1) | mayOpen);
    if (takesQuotes) irregular |= ((close << 1) | wasClose) & ~(boundary | anyQuote);
    let ends = lineEnd & ~inside;
    if (takesQuotes && comment !== NO_BYTE) {
      irregular |= rareMatches(a, b, c, d, i8x16.splat(comment)) & ((ends << 1) | wasEnd);
      wasEnd = ends >> 63;
    }
    if (to - at < 64) irregular |= u64(1) << u64(to - at);
    const regular = (irregular - 1) & ~irregular;
    ends &= regular;
    wasInside = u64(i64(inside) >> 63);
    mayOpen = boundary >> 63;
    wasClose = close >> 63;
    if (records + count(ends) > mostRecords) break;

    if (takesFields) {
      const stops = (separator | carriageReturn | (lineFeed & ~((carriageReturn << 1) | wasReturn))) & ~inside & regular;
      wasReturn = carriageReturn >> 63;
      writePositions(bounds + (fields << 2), stops, at + 1);
      for (; ends; ends &= ends - 1) {
        const upToEnd = ends ^ (ends - 1);
        const end = at + u32(ctz(ends));
        if (fields + count(stops & upToEnd) !== (records + 1) * stride) break;
        if (spare && !endsInSpareFields(end)) break;
        const row = rows + records * 12;
        store<u32>(row, recordStart);
        store<u32>(row, end + 1, 4);
        store<u32>(row, recordLine, 8);
        records++;
        recordStart = end + 1;
        recordLine = lines + count(lineEnd & upToEnd);
      }
      fields += count(stops);
      if (ends || fields > (records + 1) * stride) break;
    } else {
      const after = clz(ends);
      records += count(ends);
      recordStart = select<u32>(at + 64 - u32(after), recordStart, ends !== 0);
      recordLine = select<u32>(lines + count(lineEnd << after), recordLine, ends !== 0);
    }
    if (irregular) break;
    lines += count(lineEnd);
  }
  store<u32>(counts, records);
  store<u32>(counts, recordLine, 4);
  return recordStart;
}

@inline
function matches(a: v128, b: v128, c: v128, d: v128, wanted: v128): u64 {
  return bitsOf(i8x16.eq(a, wanted), i8x16.eq(b, wanted), i8x16.eq(c, wanted), i8x16.eq(d, wanted));
}

/** Cheaper than `matches` for a byte that most files never hold. */
@inline
function rareMatches(a: v128, b: v128, c: v128, d: v128, wanted: v128): u64 {
  return hasMatch(a, b, c, d, wanted) ? matches(a, b, c, d, wanted) : 0;
}

@inline
function hasMatch(a: v128, b: v128, c: v128, d: v128, wanted: v128): i32 {
  const early = v128.or(i8x16.eq(a, wanted), i8x16.eq(b, wanted));
  return i8x16.bitmask(v128.or(early, v128.or(i8x16.eq(c, wanted), i8x16.eq(d, wanted))));
}

@inline
function bitsOf(a: v128, b: v128, c: v128, d: v128): u64 {
  const low: u32 = i8x16.bitmask(a) | (i8x16.bitmask(b) << 16);
  const high: u32 = i8x16.bitmask(c) | (i8x16.bitmask(d) << 16);
  return u64(low) | (u64(high) << 32);
}

@inline
function count(bits: u64): u32 {
  return u32(popcnt(bits));
}

@inline
function runningParity(bits: u64): u64 {
  bits ^= bits << 1;
  bits ^= bits << 2;
  bits ^= bits << 4;
  bits ^= bits << 8;
  bits ^= bits << 16;
  return bits ^ (bits << 32);
}

/** Writes more than there are, which is cheaper than a branch for each. The next step overwrites the surplus. */
@inline
function writePositions(out: u32, bits: u64, base: u32): void {
  do {
    bits = writeTwo(out, bits, base);
    bits = writeTwo(out + 8, bits, base);
    bits = writeTwo(out + 16, bits, base);
    bits = writeTwo(out + 24, bits, base);
    bits = writeTwo(out + 32, bits, base);
    out += 40;
  } while (bits);
}

@inline
function writeTwo(out: u32, bits: u64, base: u32): u64 {
  store<u32>(out, base + u32(ctz(bits)));
  bits &= bits - 1;
  store<u32>(out, base + u32(ctz(bits)), 4);
  return bits & (bits - 1);
}

@inline
function endsInSpareFields(lineEnd: u32): bool {
  const end = lineEnd - u32(load<u8>(lineEnd - 1) === CR);
  for (let at = end - spare; at < end; at++) if (load<u8>(at) !== delimiter) return false;
  return true;
}
