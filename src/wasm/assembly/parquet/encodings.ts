// Parquet's encodings. A page may be damaged, so each kernel stays between `at` and `end`, and writes `count` values at most.

const CUT_SHORT: f64 = -1;

// Where `continueRuns` has got to: the bytes that it took last time, and the run that it stopped in.
const TAKEN: u32 = 0;
const LEFT: u32 = 4;
const IS_PACKED: u32 = 8;
const VALUE: u32 = 12;
const BIT: u32 = 16;
const NEW_STATE = u32(memory.data(20, 4));
/** With its place in a byte, a wider value may not fit a word. */
const WIDEST_IN_LANES: u32 = 25;

/** Decodes a mix of repeated and bit-packed runs of up to 32 bits to words. Gives the highest, or -1 if they end too soon. */
export function decodeRuns(at: u32, end: u32, width: u32, count: u32, out: u32): f64 {
  store<u32>(NEW_STATE + LEFT, 0);
  return continueRuns(NEW_STATE, at, end, width, count, out);
}

/** The same, from where the last call with this `state` stopped. */
export function continueRuns(state: u32, at: u32, end: u32, width: u32, count: u32, out: u32): f64 {
  const start = at;
  let left = load<u32>(state + LEFT);
  let isPacked = load<u32>(state + IS_PACKED);
  let value = load<u32>(state + VALUE);
  let bit = left === 0 ? 0 : u64(load<u32>(state + BIT));
  let highest = i32x4.splat(0);
  // Eight values end with a byte. Each half of them is spread over four lanes, and moved up to the lanes' seventh bit.
  const low = i32x4.mul(i32x4(0, 1, 2, 3), i32x4.splat(width));
  const high = i32x4.add(low, i32x4.splat((width << 2) & 7));
  const lowBytes = bytesOfLanes(low);
  const highBytes = bytesOfLanes(high);
  const lowFactors = factorsOfLanes(low);
  const highFactors = factorsOfLanes(high);
  const mask = (u64(1) << width) - 1;
  const masks = i32x4.splat(u32(mask));
  while (count > 0) {
    if (left === 0) {
      let header: u32 = 0;
      for (let shift: u32 = 0, more = true; more; shift += 7) {
        if (at >= end) return CUT_SHORT;
        const byte = u32(load<u8>(at++));
        header |= (byte & 127) << shift;
        more = byte > 127;
      }
      isPacked = header & 1;
      left = isPacked ? min<u32>(header >> 1, 0x1fffffff) << 3 : header >> 1;
      const size: u32 = isPacked ? 0 : (width + 7) >> 3;
      if (size > end - at) return CUT_SHORT;
      value = u32(load<u64>(at) & ((u64(1) << (size << 3)) - 1));
      at += size;
      continue;
    }
    const length = min(left, count);
    const last = out + (length << 2);
    if (isPacked) {
      if ((bit + u64(length) * width + 7) >> 3 > u64(end - at)) return CUT_SHORT;
      while (out < last) {
        if (bit === 0 && width <= WIDEST_IN_LANES) {
          for (; out + 32 <= last; out += 32, at += width) {
            const first = v128.and(i32x4.shr_u(i32x4.mul(i8x16.swizzle(v128.load(at), lowBytes), lowFactors), 7), masks);
            const second = v128.and(i32x4.shr_u(i32x4.mul(i8x16.swizzle(v128.load(at + (width >> 1)), highBytes), highFactors), 7), masks);
            v128.store(out, first);
            v128.store(out, second, 16);
            highest = i32x4.max_u(highest, i32x4.max_u(first, second));
          }
          if (out === last) break;
        }
        const single = u32((load<u64>(at) >> bit) & mask);
        store<u32>(out, single);
        highest = i32x4.max_u(highest, i32x4.splat(single));
        out += 4;
        at += u32((bit + width) >> 3);
        bit = (bit + width) & 7;
      }
    } else {
      const values = i32x4.splat(value);
      for (; out < last; out += 16) v128.store(out, values);
      highest = i32x4.max_u(highest, values);
    }
    out = last;
    count -= length;
    left -= length;
  }
  v128.store(state + TAKEN, i32x4(at - start, left, isPacked, value));
  store<u32>(state + BIT, u32(bit));
  highest = i32x4.max_u(highest, v128.shuffle<u32>(highest, highest, 2, 3, 0, 1));
  return f64(max<u32>(i32x4.extract_lane(highest, 0), i32x4.extract_lane(highest, 1)));
}

/** For values that start at these bits: the four bytes that each lane takes. */
@inline
function bytesOfLanes(bits: v128): v128 {
  return i32x4.add(i32x4.mul(i32x4.shr_u(bits, 3), i32x4.splat(0x01010101)), i32x4.splat(0x03020100));
}

@inline
function factorsOfLanes(bits: v128): v128 {
  const places = v128.or(v128.and(bits, i32x4.splat(7)), i32x4.splat(0xffffff00));
  return i8x16.swizzle(i64x2(0x0102040810204080, 0), places);
}

/** Numbers from 0 the entries whose level is `defined`, and gives their count. The others get -1. */
export function numberDefined(levels: u32, defined: u32, count: u32, out: u32): u32 {
  let next: u32 = 0;
  for (let at: u32 = 0, last = count << 2; at < last; ) {
    if (at + 16 <= last && i32x4.all_true(i32x4.eq(v128.load(levels + at), i32x4.splat(defined)))) {
      v128.store(out + at, i32x4.add(i32x4.splat(next), i32x4(0, 1, 2, 3)));
      next += 4;
      at += 16;
      continue;
    }
    for (const stop = min(at + 16, last); at < stop; at += 4) {
      const isDefined = load<u32>(levels + at) === defined;
      store<i32>(out + at, select<i32>(next, -1, isDefined));
      next += u32(isDefined);
    }
  }
  return next;
}

/** Finds values that each follow their length. Stores all their starts and then all their ends, counted from `at`. */
export function findPrefixed(at: u32, end: u32, count: u32, out: u32): bool {
  const size = end - at;
  let offset: u32 = 0;
  for (const last = out + (count << 2); out < last; out += 4) {
    const length = load<u32>(at + offset);
    offset += 4;
    if (u64(offset) + length > size) return false;
    store<u32>(out, offset);
    offset += length;
    store<u32>(out + (count << 2), offset);
  }
  return true;
}

/** Puts together values whose first bytes all come first, then all their second bytes, and so on. */
export function interleave(streams: u32, width: u32, count: u32, out: u32): void {
  for (let byte: u32 = 0; byte < width; byte++) {
    for (let to = out + byte, last = streams + count; streams < last; streams++, to += width) store<u8>(to, load<u8>(streams));
  }
}
