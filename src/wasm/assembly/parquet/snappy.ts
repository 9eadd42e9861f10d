import { copy, repeat } from '../text/write';
import { writeVarint } from './write';

const LITERAL: u32 = 0;
/** A literal's tag holds sizes up to this. Those above it say how many bytes of size follow. */
const LONGEST_IN_TAG: u32 = 60;

const PROGRESS = u32(memory.data(12, 4));

/** Whether the raw Snappy data from `at` up to `end` is sound, and fills exactly `size` bytes at `out`. */
export function decompressSnappy(at: u32, end: u32, out: u32, size: u32): bool {
  // The data begins with its size, which the caller knows.
  while (at < end && load<u8>(at++) > 127);
  if (!continueSnappy(at, end, out, out, out + size, PROGRESS)) return false;
  return load<u32>(PROGRESS) === end && load<u32>(PROGRESS, 4) === out + size && load<u32>(PROGRESS, 8) === 0;
}

/**
 * Decodes elements until it reaches `end` or `last`. False if one refers to something before `first`. Stores at
 * `progress` where it stopped reading and writing, and the length of a literal that starts there and did not fit.
 */
export function continueSnappy(at: u32, end: u32, first: u32, out: u32, last: u32, progress: u32): bool {
  store<u32>(progress, 0, 8);
  // An element may overrun either end by 64 bytes at most, and then ends the loop.
  while (at < end && out < last) {
    const tag = u32(load<u8>(at++));
    const kind = tag & 3;
    const following = load<u32>(at);
    let length = (tag >> 2) + 1;
    if (kind === LITERAL) {
      if (length <= 16) v128.store(out, v128.load(at));
      else {
        if (length > LONGEST_IN_TAG) {
          const bytes = length - LONGEST_IN_TAG;
          length = (following & (u32.MAX_VALUE >> (32 - (bytes << 3)))) + 1;
          at += bytes;
        }
        if (length === 0) return false;
        if (at > end || length > min(end - at, last - out)) {
          store<u32>(progress, length, 8);
          break;
        }
        copy(at, length, out);
      }
      at += length;
      out += length;
      continue;
    }
    let distance = select<u32>(((tag >> 5) << 8) | (following & 0xff), following & 0xffff, kind === 1);
    length = select<u32>(((tag >> 2) & 7) + 4, length, kind === 1);
    at += kind;
    if (kind === 3) {
      distance = following;
      at++;
    }
    if (distance - 1 >= out - first) return false;
    out = repeat(distance, length, out);
  }
  store<u32>(progress, at);
  store<u32>(progress, out, 4);
  return true;
}

/** Each block is compressed on its own, so a distance has two bytes. */
const BLOCK_BYTES: u32 = 65_536;
/** A copy this short saves a byte or two, and costs its writer and its readers more than that is worth. */
const SHORTEST_COPY: u32 = 5;

/** Compresses, and gives the address after the result. `table` has 2^15 bytes. `out` has room for a sixth more than the input. */
export function compressSnappy(at: u32, end: u32, table: u32, out: u32): u32 {
  out = writeVarint(end - at, out);
  for (; at < end; at += BLOCK_BYTES) out = compressBlock(at, min(at + BLOCK_BYTES, end), table, out);
  return out;
}

function compressBlock(first: u32, end: u32, table: u32, out: u32): u32 {
  const bits = min<u32>(32 - clz(end - first), 14);
  for (let at: u32 = 0; at < u32(2) << bits; at += 16) v128.store(table + at, i32x4.splat(0));
  let written = first;
  // The longer nothing repeats, the more bytes are skipped.
  for (let at = first + 1, misses: u32 = 32; at + 16 <= end; ) {
    const head = load<u64>(at) << (64 - 8 * SHORTEST_COPY);
    const slot = table + (u32((head * 0x9e3779b97f4a7c15) >> u64(64 - bits)) << 1);
    const from = first + u32(load<u16>(slot));
    store<u16>(slot, at - first);
    if (load<u64>(from) << (64 - 8 * SHORTEST_COPY) !== head) {
      at += misses >> 5;
      misses += misses >> 5;
      continue;
    }
    let length: u32 = 0;
    for (let same: u32 = 16; same === 16 && at + length < end; length += same)
      same = ctz(~i8x16.bitmask(i8x16.eq(v128.load(from + length), v128.load(at + length))));
    length = min(length, end - at);
    out = writeCopy(at - from, length, writeLiteral(written, at - written, out));
    written = at += length;
    misses = 32;
  }
  return writeLiteral(written, end - written, out);
}

@inline
function writeLiteral(from: u32, length: u32, out: u32): u32 {
  if (length === 0) return out;
  const isShort = length <= LONGEST_IN_TAG;
  store<u32>(out, isShort ? (length - 1) << 2 : ((LONGEST_IN_TAG + 1) << 2) | ((length - 1) << 8));
  return copy(from, length, out + (isShort ? 1 : 3));
}

@inline
function writeCopy(distance: u32, length: u32, out: u32): u32 {
  for (; length > 64; length -= 60, out += 3) store<u32>(out, 2 | (59 << 2) | (distance << 8));
  const isShort = u32(length < 12) & u32(distance < 2048);
  store<u32>(out, select<u32>(1 | ((length - 4) << 2) | ((distance >> 8) << 5), 2 | ((length - 1) << 2), isShort) | (distance << 8));
  return out + 3 - isShort;
}
