// Entries have the layout of engine/keys/key-entry.ts, and keys the words that engine/keys/key-encoder.ts gives them.

import { digitValues, nonDigits } from './digits';
import { copy, writeDigits } from './text/write';

const PARTITIONS: u32 = 256;
const LONG_ENTRY: u32 = 0xffff;
const NULL_WORD = -1;
const WRITTEN_OUT = -2;
const PACKED_UUID = -3;
const SMALL_BOUND: u32 = 0x20000000;
const DISTINCT_UNITS: f64 = 1e15;
/**
 * A part of a key: its numbers or bytes, its starts (0 for numbers) and ends, and at 16 the numbers' divisor. For a
 * column with long integers, their bounds are at 12 and their bytes, starts and ends at 24.
 */
const PART_BYTES = 40;
const DASHES = (1 << 8) | (1 << 13) | (1 << 18) | (1 << 23);

@inline
export function entryBytes(entry: u32): u32 {
  const words = u32(load<u16>(entry, 6));
  return (words === LONG_ENTRY ? load<u32>(entry, 8) : words) << 2;
}

@inline
function mix(hash: u32, word: u32): u32 {
  hash = (hash ^ word) * 0x9e3779b1;
  return hash ^ (hash >> 15);
}

/**
 * Writes an entry for each selected row from `row` on, at the address that `end` holds, and moves that on. It gives
 * the first row that it leaves to the exact encoder, or `length`.
 */
export function encodeKeys(parts: u32, partCount: u32, selected: u32, skipsNulls: bool, row: u32, length: u32, end: u32): u32 {
  const lastPart = parts + partCount * PART_BYTES;
  let entry = load<u32>(end);
  for (; row < length; row++) {
    if (selected !== 0 && load<u8>(selected + row) === 0) {
      // A selection of failing rows is mostly zeros.
      while (row + 17 < length && !v128.any_true(v128.load(selected + row, 1))) row += 16;
      continue;
    }
    let out = entry + 8;
    let hash: u32 = 0x2545f491;
    let isSkipped = false;
    let part = parts;
    for (; part < lastPart; part += PART_BYTES) {
      const starts = load<u32>(part, 4);
      if (starts === 0) {
        let value = load<f64>(load<u32>(part) + (row << 3));
        if (!isNaN(value)) {
          const divisor = load<f64>(part, 16);
          if (value === Infinity) {
            const first = out;
            out = writeLongInteger(part, row, out);
            if (out === first) break;
            for (let at = first; at < out; at += 4) hash = mix(hash, load<u32>(at));
            continue;
          }
          if (!(abs(value) < (divisor === 1 ? Infinity : DISTINCT_UNITS))) break;
          if (divisor !== 1) value /= divisor;
          const bits = reinterpret<u64>(value);
          if (value >= 0 && value < f64(SMALL_BOUND) && value === trunc(value)) {
            store<i32>(out, i32(value));
            hash = mix(hash, i32(value));
            out += 4;
          } else {
            if (u32(bits >> 32) < SMALL_BOUND) break;
            store<u64>(out, rotl(bits, 32));
            hash = mix(mix(hash, u32(bits >> 32)), u32(bits));
            out += 8;
          }
          continue;
        }
      } else {
        const start = load<i32>(starts + (row << 2));
        if (start >= 0) {
          const first = out;
          out = writeText(load<u32>(part) + start, load<u32>(load<u32>(part, 8) + (row << 2)) - start, out);
          for (let at = first; at < out; at += 4) hash = mix(hash, load<u32>(at));
          continue;
        }
        if (start < -1) break;
      }
      isSkipped = skipsNulls;
      if (isSkipped) break;
      store<i32>(out, NULL_WORD);
      hash = mix(hash, NULL_WORD);
      out += 4;
    }
    if (isSkipped) continue;
    if (part < lastPart || (out - entry) >> 2 >= LONG_ENTRY) break;
    hash *= 0x85ebca6b;
    store<u32>(entry, hash ^ (hash >> 16));
    store<u32>(entry, row | ((out - entry) << 14), 4);
    entry = out;
  }
  store<u32>(end, entry);
  return row;
}

/** Writes an integer that is too long for a double, if its cell has the standard form. Otherwise it writes nothing. */
function writeLongInteger(part: u32, row: u32, out: u32): u32 {
  const bounds = load<u32>(part, 12);
  if (bounds === 0 || !(abs(load<f64>(bounds + (row << 3))) < Infinity)) return out;
  const start = load<u32>(part, 24) + load<u32>(load<u32>(part, 28) + (row << 2));
  const end = load<u32>(part, 24) + load<u32>(load<u32>(part, 32) + (row << 2));
  const digits = start + u32(load<u8>(start) === 0x2d);
  if (end - digits - 16 > 16 || load<u8>(digits) === 0x30) return out;
  if (nonDigits(digitValues(v128.load(digits))) | nonDigits(digitValues(v128.load(end - 16)))) return out;
  store<i32>(out, WRITTEN_OUT);
  return writeText(start, end - start, out + 4);
}

@inline
function writeText(text: u32, size: u32, out: u32): u32 {
  if (size === 36 && packUuid(text, out + 4)) {
    store<i32>(out, PACKED_UUID);
    return out + 20;
  }
  store<u32>(out, size);
  const end = copy(text, size, out + 4);
  store<u32>(end, 0);
  return (end + 3) & ~3;
}

/** Writes a UUID in lower case as its 16 bytes. False for any other text of 36 bytes. */
function packUuid(text: u32, out: u32): bool {
  const a = v128.load(text);
  const b = v128.load(text, 16);
  const dashes = i8x16.bitmask(i8x16.eq(a, i8x16.splat(0x2d))) | (i8x16.bitmask(i8x16.eq(b, i8x16.splat(0x2d))) << 16);
  if (dashes !== DASHES) return false;
  const low = i8x16.shuffle(a, b, 0, 1, 2, 3, 4, 5, 6, 7, 9, 10, 11, 12, 14, 15, 16, 17);
  const high = i8x16.shuffle(b, v128.load(text, 20), 3, 4, 5, 6, 8, 9, 10, 11, 12, 13, 14, 15, 28, 29, 30, 31);
  if (!i8x16.all_true(v128.and(areHex(low), areHex(high)))) return false;
  v128.store(out, i8x16.narrow_i16x8_u(hexPairs(low), hexPairs(high)));
  return true;
}

@inline
function areHex(text: v128): v128 {
  const digits = i8x16.lt_u(i8x16.sub(text, i8x16.splat(0x30)), i8x16.splat(10));
  return v128.or(digits, i8x16.lt_u(i8x16.sub(text, i8x16.splat(0x61)), i8x16.splat(6)));
}

@inline
function hexPairs(text: v128): v128 {
  const letters = v128.and(i8x16.gt_s(text, i8x16.splat(0x39)), i8x16.splat(9));
  const digits = i8x16.add(v128.and(text, i8x16.splat(15)), letters);
  return i16x8.shr_u(i16x8.mul(digits, i16x8.splat(0x1001)), 8);
}

/**
 * Writes a directory of 257 words, and after it the entries, partition by partition. The directory has where each
 * partition starts and where the last ends, in bytes from `out`.
 */
export function sortByPartition(entries: u32, end: u32, out: u32): void {
  memory.fill(out, 0, (PARTITIONS + 1) << 2);
  for (let entry = entries; entry < end; entry += entryBytes(entry)) {
    const counter = out + (u32(load<u8>(entry, 3)) << 2);
    store<u32>(counter, load<u32>(counter, 4) + entryBytes(entry), 4);
  }
  // Each partition's start is put one place on, where it then grows into the start of the next.
  let start = (PARTITIONS + 1) << 2;
  store<u32>(out, start);
  for (let counter = out; counter < out + (PARTITIONS << 2); counter += 4) {
    const size = load<u32>(counter, 4);
    store<u32>(counter, start, 4);
    start += size;
  }
  for (let entry = entries; entry < end; ) {
    const counter = out + (u32(load<u8>(entry, 3)) << 2);
    const size = entryBytes(entry);
    const to = out + load<u32>(counter, 4);
    store<u32>(counter, to - out + size, 4);
    // No entry is shorter than eight bytes, and none may overwrite its neighbour.
    for (let at: u32 = 0; at + 8 < size; at += 8) store<u64>(to + at, load<u64>(entry + at));
    store<u64>(to + size - 8, load<u64>(entry + size - 8));
    entry += size;
  }
}

/** Counts hashes by their bits from `turn` on, up to 2, in two bits each. `mask` is one less than `counts` has words. */
export function countHashes(entry: u32, end: u32, counts: u32, mask: u32, turn: u32): void {
  for (; entry < end; entry += entryBytes(entry)) {
    const hash = rotr(load<u32>(entry), turn);
    const once = u32(1) << (hash << 1);
    const at = counts + (((hash >> 4) & mask) << 2);
    const word = load<u32>(at);
    store<u32>(at, word | once | ((word & once) << 1));
  }
}

/** Drops the entries whose hash was counted once, which can't be repeats, and gives the new end. Markers stay. */
export function keepSharedHashes(entry: u32, end: u32, counts: u32, mask: u32, turn: u32): u32 {
  let out = entry;
  while (entry < end) {
    const hash = rotr(load<u32>(entry), turn);
    const size = entryBytes(entry);
    if (size === 8 || load<u32>(counts + (((hash >> 4) & mask) << 2)) & (u32(2) << (hash << 1))) {
      for (let at: u32 = 0; at < size; at += 4) store<u32>(out + at, load<u32>(entry + at));
      out += size;
    }
    entry += size;
  }
  return out;
}

/** The key of an entry if it is one number, and NaN for a marker or any other. */
@inline
function numberIn(entry: u32): f64 {
  const size = entryBytes(entry);
  if (size === 12) return load<i32>(entry, 8) >= 0 ? f64(load<i32>(entry, 8)) : NaN;
  return size === 16 ? reinterpret<f64>(rotl(load<u64>(entry, 8), 32)) : NaN;
}

/** Widens the two doubles at `range` to the least and the greatest key. False if a key is no safe integer. */
export function measureWholeKeys(entry: u32, end: u32, range: u32): bool {
  for (; entry < end; entry += entryBytes(entry)) {
    if (entryBytes(entry) === 8) continue;
    const key = numberIn(entry);
    if (!(abs(key) <= f64.MAX_SAFE_INTEGER) || key !== trunc(key)) return false;
    if (key < load<f64>(range)) store<f64>(range, key);
    if (key > load<f64>(range, 8)) store<f64>(range, key, 8);
  }
  return true;
}

/** Sets a bit for each key, counted from `least`. */
export function markWholeKeys(entry: u32, end: u32, least: f64, bits: u32): void {
  for (; entry < end; entry += entryBytes(entry)) {
    if (entryBytes(entry) === 8) continue;
    const place = u32(numberIn(entry) - least);
    store<u8>(bits + (place >> 3), load<u8>(bits + (place >> 3)) | (1 << u8(place & 7)));
  }
}

/**
 * Gives back the cells that one part of the keys came from, for the selected rows, as `spans` would. `areTexts` has a
 * bit for each part. A part that is no text must be safe integers. It gives the end of
 * what it wrote at `out`, which is at most 36 bytes for a row.
 */
export function findKeyCells(entry: u32, end: u32, areTexts: u32, part: u32, selected: u32, starts: u32, ends: u32, out: u32): u32 {
  for (; entry < end; entry += entryBytes(entry)) {
    const row = u32(load<u16>(entry, 4));
    if (selected !== 0 && load<u8>(selected + row) === 0) continue;
    let at = entry + (load<u16>(entry, 6) === LONG_ENTRY ? 12 : 8);
    for (let before: u32 = 0; before < part; before++) at = passPart(at, (areTexts >> before) & 1);
    const first = load<i32>(at);
    if (first === NULL_WORD) continue;
    let start = out;
    if (((areTexts >> part) & 1) === 0) {
      const value = u32(first) < SMALL_BOUND ? f64(first) : reinterpret<f64>(rotl(load<u64>(at), 32));
      if (value < 0) store<u8>(out++, 0x2d);
      out = writeDigits(u64(abs(value)), 1, out);
    } else if (first === PACKED_UUID) out = writeUuid(at + 4, out);
    else start = at + 4;
    store<u32>(starts + (row << 2), start);
    store<u32>(ends + (row << 2), start === at + 4 ? start + first : out);
  }
  return out;
}

function passPart(at: u32, isText: u32): u32 {
  const first = load<i32>(at);
  if (first === NULL_WORD) return at + 4;
  if (first === WRITTEN_OUT) return passPart(at + 4, 1);
  if (!isText) return at + (u32(first) < SMALL_BOUND ? 4 : 8);
  return at + (first === PACKED_UUID ? 20 : (first + 7) & ~3);
}

function writeUuid(bytes: u32, out: u32): u32 {
  for (let digit: u32 = 0; digit < 32; digit++) {
    if (digit === 8 || digit === 12 || digit === 16 || digit === 20) store<u8>(out++, 0x2d);
    const value = (u32(load<u8>(bytes + (digit >> 1))) >> (digit & 1 ? 0 : 4)) & 15;
    store<u8>(out++, value + (value < 10 ? 0x30 : 0x57));
  }
  return out;
}

/** Selects the rows, of those selected, whose number is not among whole numbers that are kept at one bit each. */
export function selectOutside(values: u32, selected: u32, length: u32, least: f64, bits: u32, span: u32, out: u32): void {
  for (let row: u32 = 0; row < length; row++) {
    const value = load<f64>(values + (row << 3));
    const place = u32(i32(value - least));
    // Adding it back rules out a fraction that the subtraction rounded away.
    const isFound = place < span && f64(place) + least === value && (load<u8>(bits + (place >> 3)) >> u8(place & 7)) & 1;
    store<u8>(out + row, isFound ? 0 : selected === 0 ? 1 : load<u8>(selected + row));
  }
}
