// A value's hash has 52 bits and a set bit above them, so a double holds it, and 0 can stand for NULL. Its bits are
// used as in engine/profile/value-sketch.ts, and a number's bucket is that of data/histogram.ts.

import { UNUSUAL } from './vectors';

const HASH_MARK: u64 = 1 << 52;
const MULTIPLIER: u64 = 0xd6e8feb86659fd93;
const ROW_BYTES: u32 = 4096;
const ZERO_BUCKET: i32 = 8192;
/** The top 17 bits of 2^-64. */
const LEAST_SIZE: i32 = (1023 - 64) << 6;

@inline
function mix(bits: u64): u64 {
  return (bits ^ (bits >> 32)) * MULTIPLIER;
}

@inline
function finish(bits: u64): u64 {
  bits = mix(mix(bits + MULTIPLIER));
  return ((bits ^ (bits >> 32)) & (HASH_MARK - 1)) | HASH_MARK;
}

export function hashNumbers(values: u32, length: u32, hashes: u32): void {
  for (let at: u32 = 0; at < length << 3; at += 8) {
    const value = load<f64>(values + at);
    store<u64>(hashes + at, isNaN(value) ? 0 : finish(reinterpret<u64>(value + 0)));
  }
}

/** With `values`, it takes only the rows that are `UNUSUAL` there. */
export function hashTexts(bytes: u32, starts: u32, ends: u32, length: u32, values: u32, hashes: u32): void {
  for (let row: u32 = 0; row < length; row++) {
    if (values !== 0 && load<f64>(values + (row << 3)) !== UNUSUAL) continue;
    const start = load<i32>(starts + (row << 2));
    let hash: u64 = 0;
    if (start >= 0) {
      let at = bytes + start;
      let left = load<u32>(ends + (row << 2)) - start;
      hash = u64(left) * MULTIPLIER;
      for (; left >= 8; left -= 8, at += 8) hash = mix(hash ^ load<u64>(at));
      hash = finish(hash ^ (load<u64>(at) & ((u64(1) << u64(left << 3)) - 1)));
    }
    store<u64>(hashes + (row << 3), hash);
  }
}

/**
 * Lists each different hash at `slots`, in 16 bytes: the hash as a double, its count, and its first row. It gives their
 * number, or -1 as soon as there are more than `most`.
 */
export function listHashes(hashes: u32, length: u32, most: i32, slots: u32, mask: u32): i32 {
  const end = slots + ((mask + 1) << 4);
  memory.fill(slots, 0, end - slots);
  let count = 0;
  for (let row: u32 = 0; row < length; row++) {
    const hash = load<u64>(hashes + (row << 3));
    if (hash === 0) continue;
    let slot = slots + ((u32(hash) & mask) << 4);
    while (load<u64>(slot) !== hash) {
      if (load<u64>(slot) === 0) {
        if (++count > most) return -1;
        store<u64>(slot, hash);
        store<u32>(slot, row, 12);
      } else slot = slot + 16 === end ? slots : slot + 16;
    }
    store<u32>(slot, load<u32>(slot, 8) + 1, 8);
  }
  for (let slot = slots, out = slots; slot < end; slot += 16) {
    if (load<u64>(slot) === 0) continue;
    store<f64>(out, f64(load<u64>(slot)));
    store<u64>(out, load<u64>(slot, 8), 8);
    out += 16;
  }
  return count;
}

@inline
function counterOf(hash: u64, row: u32, counters: u32): u32 {
  return counters + row * ROW_BYTES + ((u32(hash >> u64(row * 10)) & 1023) << 2);
}

@inline
function increment(counter: u32): void {
  store<u32>(counter, load<u32>(counter) + 1);
}

/** Fills a HyperLogLog's registers and a count-min sketch's counters, and gives the number of values. */
export function sketchHashes(hashes: u32, length: u32, registers: u32, counters: u32): u32 {
  memory.fill(registers, 0, 4096);
  memory.fill(counters, 0, 4 * ROW_BYTES);
  let count: u32 = 0;
  for (let at = hashes; at < hashes + (length << 3); at += 8) {
    const hash = load<u64>(at);
    if (hash === 0) continue;
    count++;
    const register = registers + (u32(hash >> 40) & 4095);
    store<u8>(register, max<u32>(load<u8>(register), clz<u32>(u32(hash)) + 1));
    increment(counterOf(hash, 0, counters));
    increment(counterOf(hash, 1, counters));
    increment(counterOf(hash, 2, counters));
    increment(counterOf(hash, 3, counters));
  }
  return count;
}

/** Sets to 0 each hash that the counters show to be rarer than `least`. It gives false, and sets none, if all are. */
export function keepFrequentHashes(hashes: u32, length: u32, counters: u32, least: u32): bool {
  let most: u32 = 0;
  for (let at = counters; at < counters + ROW_BYTES; at += 4) most = max(most, load<u32>(at));
  if (most < least) return false;
  for (let at = hashes; at < hashes + (length << 3); at += 8) {
    const hash = load<u64>(at);
    const first = min(load<u32>(counterOf(hash, 0, counters)), load<u32>(counterOf(hash, 1, counters)));
    const second = min(load<u32>(counterOf(hash, 2, counters)), load<u32>(counterOf(hash, 3, counters)));
    store<u64>(at, min(first, second) < least ? 0 : hash);
  }
  return true;
}

/** Adds one batch's sketch to a table's, whose counters are doubles. */
export function mergeSketch(registers: u32, counters: u32, allRegisters: u32, allCounters: u32): void {
  for (let at: u32 = 0; at < 4096; at += 16)
    v128.store(allRegisters + at, i8x16.max_u(v128.load(allRegisters + at), v128.load(registers + at)));
  for (let at: u32 = 0; at < 4 * ROW_BYTES; at += 8) {
    const counts = f64x2.convert_low_i32x4_s(v128.load64_zero(counters + at));
    v128.store(allCounters + (at << 1), f64x2.add(v128.load(allCounters + (at << 1)), counts));
  }
}

/**
 * Counts the finite `values / divisor` by bucket. It writes each bucket that has any, and its count, at `pairs`, and
 * gives their number. `figures` gets the least value, the greatest, and how many are not whole.
 */
export function countSizes(values: u32, length: u32, divisor: f64, counts: u32, pairs: u32, figures: u32): u32 {
  memory.fill(counts, 0, ZERO_BUCKET << 3);
  let least: f64 = Infinity;
  let most: f64 = -Infinity;
  let fractions = 0;
  let out = pairs;
  for (let at = values; at < values + (length << 3); at += 8) {
    const value = load<f64>(at) / divisor;
    if (!(abs(value) < Infinity)) continue;
    if (value < least) least = value;
    if (value > most) most = value;
    fractions += i32(value !== trunc(value));
    const size = i32(reinterpret<u64>(abs(value)) >> 46) - LEAST_SIZE;
    const distance = select<i32>(0, min(max(size, 1), ZERO_BUCKET - 1), value === 0);
    const bucket = ZERO_BUCKET + select<i32>(-distance, distance, value < 0);
    const count = load<u32>(counts + (bucket << 2));
    store<u32>(counts + (bucket << 2), count + 1);
    store<u32>(out, bucket);
    out += u32(count === 0) << 3;
  }
  for (let at = pairs; at < out; at += 8) store<u32>(at, load<u32>(counts + (load<u32>(at) << 2)), 4);
  store<f64>(figures, least);
  store<f64>(figures, most, 8);
  store<f64>(figures, f64(fractions), 16);
  return (out - pairs) >> 3;
}

/** Gives how many values are finite. `figures` gets the least and the greatest of them. */
export function findFiniteRange(values: u32, length: u32, figures: u32): u32 {
  let least: f64 = Infinity;
  let most: f64 = -Infinity;
  let count: u32 = 0;
  for (let at = values; at < values + (length << 3); at += 8) {
    const value = load<f64>(at);
    if (!(abs(value) < Infinity)) continue;
    if (value < least) least = value;
    if (value > most) most = value;
    count++;
  }
  store<f64>(figures, least);
  store<f64>(figures, most, 8);
  return count;
}
