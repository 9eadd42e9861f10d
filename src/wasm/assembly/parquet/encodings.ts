// Parquet's encodings. A page may be damaged, so each kernel stays between `at` and `end`, and writes `count` values at most.

const CUT_SHORT: f64 = -1;

/** Decodes a mix of repeated and bit-packed runs of up to 32 bits to words. Gives the highest, or -1 if they end too soon. */
export function decodeRuns(at: u32, end: u32, width: u32, count: u32, out: u32): f64 {
  const mask = (u64(1) << width) - 1;
  let highest: u32 = 0;
  while (count > 0) {
    let header: u32 = 0;
    for (let shift: u32 = 0, more = true; more; shift += 7) {
      if (at >= end) return CUT_SHORT;
      const byte = u32(load<u8>(at++));
      header |= (byte & 127) << shift;
      more = byte > 127;
    }
    const isPacked = (header & 1) === 1;
    const length = u32(min<u64>(u64(header >> 1) << (isPacked ? 3 : 0), count));
    const size = (u64(isPacked ? length : 1) * width + 7) >> 3;
    if (size > u64(end - at)) return CUT_SHORT;
    const last = out + (length << 2);
    if (isPacked) {
      for (let bit: u64 = 0; out < last; out += 4, bit += width) {
        const value = u32((load<u64>(at + u32(bit >> 3)) >> (bit & 7)) & mask);
        store<u32>(out, value);
        highest = max(highest, value);
      }
    } else if (length > 0) {
      const value = u32(load<u64>(at) & ((u64(1) << (size << 3)) - 1));
      for (const values = i32x4.splat(value); out < last; out += 16) v128.store(out, values);
      highest = max(highest, value);
    }
    out = last;
    at += u32(size);
    count -= length;
  }
  return f64(highest);
}

/** Numbers from 0 the entries whose level is `defined`, or all if `levels` is 0, and gives their count. The others get -1. */
export function numberDefined(levels: u32, defined: u32, count: u32, out: u32): u32 {
  let next: u32 = 0;
  for (let at: u32 = 0, last = count << 2; at < last; ) {
    if (at + 16 <= last && (levels === 0 || i32x4.all_true(i32x4.eq(v128.load(levels + at), i32x4.splat(defined))))) {
      v128.store(out + at, i32x4.add(i32x4.splat(next), i32x4(0, 1, 2, 3)));
      next += 4;
      at += 16;
      continue;
    }
    for (const stop = min(at + 16, last); at < stop; at += 4) {
      const isDefined = levels === 0 || load<u32>(levels + at) === defined;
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
