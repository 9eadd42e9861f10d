// Parquet's delta encodings. A page may be damaged, so every size is checked before it is used.

import { copy } from '../text/write';

const DAMAGED: f64 = -1;

/** Where `readVarint` reads next. It may pass the end by a few numbers before that is checked. */
let cursor: u32 = 0;

function readVarint(): u64 {
  let value: u64 = 0;
  for (let shift: u64 = 0; shift < 70; shift += 7) {
    const byte = u64(load<u8>(cursor++));
    value |= (byte & 127) << shift;
    if (byte < 128) break;
  }
  return value;
}

function readZigzag(): u64 {
  const value = readVarint();
  return (value >> 1) ^ (0 - (value & 1));
}

/** Decodes `count` integers, at least one, of `width` 4 or 8 bytes. Gives how many bytes they took, or -1. */
export function decodeDeltas(at: u32, end: u32, width: u32, count: u32, out: u32): f64 {
  cursor = at;
  const blockLength = u32(readVarint());
  const miniblocks = u32(readVarint());
  // The count, which the caller knows.
  readVarint();
  // A value of four bytes is stored as eight, of which the next overwrites half.
  store<u64>(out, readZigzag());
  const header = cursor - at;
  const size = cursor > end ? DAMAGED : decodeDeltaBlocks(cursor, end, blockLength, miniblocks, width, count - 1, out);
  return size < 0 ? DAMAGED : size + f64(header);
}

/** Decodes the `count` integers that follow the one at `out`. Gives how many bytes they took, or -1. */
export function decodeDeltaBlocks(at: u32, end: u32, blockLength: u32, miniblocks: u32, width: u32, count: u32, out: u32): f64 {
  if (miniblocks === 0 || blockLength < miniblocks) return DAMAGED;
  const miniblockLength = blockLength / miniblocks;
  let value = load<u64>(out);
  cursor = at;
  for (let left = count; left > 0; ) {
    const leastDelta = readZigzag();
    const bitWidths = cursor;
    if (u64(cursor) + miniblocks > end) return DAMAGED;
    cursor += miniblocks;
    for (let miniblock: u32 = 0; miniblock < miniblocks && left > 0; miniblock++) {
      const bits = u64(load<u8>(bitWidths + miniblock));
      const length = min(miniblockLength, left);
      if (bits > 64 || (bits * length + 7) >> 3 > u64(end - cursor)) return DAMAGED;
      const mask = bits === 64 ? u64.MAX_VALUE : (u64(1) << bits) - 1;
      const packed = cursor;
      for (let done: u32 = 0, bit: u64 = 0; done < length; done++, bit += bits) {
        const from = packed + u32(bit >> 3);
        let delta = load<u64>(from) >> (bit & 7);
        if ((bit & 7) + bits > 64) delta |= u64(load<u8>(from, 8)) << (64 - (bit & 7));
        value += leastDelta + (delta & mask);
        out += width;
        store<u64>(out, value);
      }
      cursor += u32(min<u64>((bits * miniblockLength + 7) >> 3, end - cursor));
      left -= length;
    }
  }
  return f64(cursor - at);
}

/**
 * Stores the `count + 1` offsets of values that are each a prefix of the one before, and then a suffix. `prefixes` may
 * be 0. Gives the last offset, or -1 if a prefix is too long or the suffixes have more than `available` bytes.
 */
export function sumLengths(prefixes: u32, suffixes: u32, available: u32, count: u32, out: u32): f64 {
  let total: u64 = 0;
  let length: u32 = 0;
  store<u32>(out, 0);
  for (let at: u32 = 0; at < count << 2; at += 4) {
    const prefix = prefixes ? load<u32>(prefixes + at) : 0;
    const suffix = load<u32>(suffixes + at);
    if (prefix > length || suffix > available) return DAMAGED;
    available -= suffix;
    length = prefix + suffix;
    total += length;
    store<u32>(out + at, u32(total), 4);
  }
  return total > u64(i32.MAX_VALUE) ? DAMAGED : f64(total);
}

/** Writes the values that `sumLengths` has measured. `text` holds the suffixes, end to end. */
export function joinPrefixes(prefixes: u32, suffixes: u32, text: u32, count: u32, out: u32): void {
  for (let at: u32 = 0, previous = out; at < count << 2; at += 4) {
    const start = out;
    const suffix = load<u32>(suffixes + at);
    out = copy(text, suffix, copy(previous, load<u32>(prefixes + at), out));
    text += suffix;
    previous = start;
  }
}
