// Writes Parquet's column chunks. Values lie end to end: each has `width` bytes, or, if that is 0, those between two
// of `offsets`. No pick here is NULL.

/** A search of the dictionary this long means that the values collide, and it is given up. */
const LONGEST_PROBE: u32 = 256;
/** Where nearly all of this many values differ, the rest are not looked at. */
const SAMPLE: u32 = 8192;
/** A shorter run is smaller when it is bit-packed with its neighbours. */
const SHORTEST_RUN: u32 = 24;

// As in formats/parquet/column-chunk.ts, where 0 orders bytes.
const INTEGERS: u32 = 1;
const FLOATS: u32 = 2;
const BIG_ENDIAN: u32 = 3;

@inline
function startOf(width: u32, offsets: u32, index: u32): u32 {
  return width ? index * width : load<u32>(offsets + (index << 2));
}

/** Up to eight bytes, with zeros for those beyond `size`. */
@inline
function loadUpTo(at: u32, size: u32): u64 {
  return load<u64>(at) & select<u64>(u64.MAX_VALUE, (u64(1) << u64(size << 3)) - 1, size >= 8);
}

/** Negative, 0 or positive, in the order of unsigned bytes. */
@inline
function compareBytes(a: u32, aSize: u32, b: u32, bSize: u32): i32 {
  const size = min(aSize, bSize);
  let at: u32 = 0;
  while (at < size) {
    const same = ctz(~i8x16.bitmask(i8x16.eq(v128.load(a + at), v128.load(b + at))));
    at += same;
    if (same < 16) break;
  }
  return at < size ? i32(load<u8>(a + at)) - i32(load<u8>(b + at)) : i32(aSize - bSize);
}

/**
 * Numbers the distinct values in the order in which they are picked. Writes each pick's number to `indexes`, and one
 * pick of each value to `distinct`. Gives their count, or 0 if there are, or seem to be, more than `most`.
 * `known` has a word for each value, and `table` has `2^bits` words. Both are filled with -1.
 */
export function findDistinct(bytes: u32, width: u32, offsets: u32, picks: u32, length: u32, known: u32, table: u32, bits: u32, most: u32, distinct: u32, indexes: u32): u32 {
  const isShort = width - 1 < 8;
  let count: u32 = 0;
  for (let at: u32 = 0; at < length << 2; at += 4) {
    const pick = load<u32>(picks + at);
    let index = load<i32>(known + (pick << 2));
    if (index < 0) {
      const start = bytes + startOf(width, offsets, pick);
      const size = bytes + startOf(width, offsets, pick + 1) - start;
      const first = loadUpTo(start, size);
      let hash = first + size;
      for (let done: u32 = 8; done < size; done += 8) hash = rotl<u64>(hash * 0x9e3779b97f4a7c15, 29) ^ loadUpTo(start + done, size - done);
      let slot = u32(((hash ^ (hash >> 32)) * 0x9e3779b97f4a7c15) >> u64(64 - bits));
      for (let probes: u32 = 0; ; probes++) {
        index = load<i32>(table + (slot << 2));
        if (index < 0) break;
        const other = load<u32>(distinct + (index << 2));
        const from = startOf(width, offsets, other);
        if (isShort) {
          if (loadUpTo(bytes + from, size) === first) break;
        } else if (compareBytes(start, size, bytes + from, startOf(width, offsets, other + 1) - from) === 0) break;
        if (probes === LONGEST_PROBE) return 0;
        slot = (slot + 1) & ((1 << bits) - 1);
      }
      if (index < 0) {
        if (count === most || (count === SAMPLE && at >> 2 < SAMPLE + SAMPLE / 100)) return 0;
        index = count++;
        store<i32>(table + (slot << 2), index);
        store<u32>(distinct + (index << 2), pick);
      }
      store<i32>(known + (pick << 2), index);
    }
    store<i32>(indexes + at, index);
  }
  return count;
}

/** Stores at `out` the picks of the least and the greatest value. False if a float is NaN, which has no place among them. */
export function findExtremes(bytes: u32, width: u32, offsets: u32, order: u32, picks: u32, length: u32, out: u32): bool {
  const last = picks + (length << 2);
  if (order === INTEGERS || order === FLOATS) return findExtremeNumbers(bytes, width, order === FLOATS, picks, last, out);
  let least = load<u32>(picks);
  let most = least;
  for (; picks < last; picks += 4) {
    const pick = load<u32>(picks);
    if (compareValues(bytes, width, offsets, order, pick, least) < 0) least = pick;
    else if (compareValues(bytes, width, offsets, order, pick, most) > 0) most = pick;
  }
  store<u32>(out, least);
  store<u32>(out, most, 4);
  return true;
}

function findExtremeNumbers(bytes: u32, width: u32, areFloats: bool, picks: u32, last: u32, out: u32): bool {
  const spare = i64(64 - (width << 3));
  // The bits of floats are in order as integers, once the negative ones are turned round.
  const turn: i64 = areFloats ? i64.MAX_VALUE : 0;
  let least = i64.MAX_VALUE;
  let most = i64.MIN_VALUE;
  for (; picks < last; picks += 4) {
    const pick = load<u32>(picks);
    const bits = load<i64>(bytes + pick * width) << spare;
    const key = bits ^ ((bits >> 63) & turn);
    if (key <= least) store<u32>(out, pick);
    if (key >= most) store<u32>(out, pick, 4);
    least = min(least, key);
    most = max(most, key);
  }
  // NaN lies beyond the infinities.
  const infinity: i64 = width === 8 ? 0x7ff0000000000000 : 0x7f80000000000000;
  return !areFloats || (most <= infinity && ~least <= infinity);
}

function compareValues(bytes: u32, width: u32, offsets: u32, order: u32, a: u32, b: u32): i32 {
  const aStart = startOf(width, offsets, a);
  const bStart = startOf(width, offsets, b);
  const signs = order === BIG_ENDIAN ? i32(load<i8>(bytes + aStart)) - i32(load<i8>(bytes + bStart)) : 0;
  if (signs !== 0) return signs;
  return compareBytes(bytes + aStart, startOf(width, offsets, a + 1) - aStart, bytes + bStart, startOf(width, offsets, b + 1) - bStart);
}

/** Encodes words of `width` bits as a mix of repeated and bit-packed runs, and gives the address after them. */
export function encodeRuns(words: u32, length: u32, width: u32, out: u32): u32 {
  let written: u32 = 0;
  // Bit-packed runs hold groups of eight, so only there can a repeated run begin.
  for (let at: u32 = 0; at < length; ) {
    const value = load<u32>(words + (at << 2));
    let end = at + 1;
    if (at + SHORTEST_RUN <= length && load<u32>(words + (at << 2), (SHORTEST_RUN - 1) << 2) === value)
      while (end < length && load<u32>(words + (end << 2)) === value) end++;
    if (end - at < SHORTEST_RUN) {
      at += 8;
      continue;
    }
    out = writeVarint((end - at) << 1, packRun(words + (written << 2), at - written, width, out));
    store<u32>(out, value);
    out += (width + 7) >> 3;
    written = at = end;
  }
  return packRun(words + (written << 2), length - written, width, out);
}

function packRun(words: u32, length: u32, width: u32, out: u32): u32 {
  if (length === 0) return out;
  const groups = (length + 7) >> 3;
  out = writeVarint((groups << 1) | 1, out);
  const end = out + groups * width;
  let pending: u64 = 0;
  let bits: u32 = 0;
  for (const last = words + (length << 2); words < last; words += 4) {
    pending |= u64(load<u32>(words)) << u64(bits);
    bits += width;
    store<u64>(out, pending);
    out += bits >> 3;
    pending >>= u64(bits & ~7);
    bits &= 7;
  }
  for (; out < end; out += 8, pending = 0) store<u64>(out, pending);
  return end;
}

export function writeVarint(value: u32, out: u32): u32 {
  for (; value > 127; value >>= 7) store<u8>(out++, value | 128);
  store<u8>(out, value);
  return out + 1;
}
