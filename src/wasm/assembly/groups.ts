// Groups have the layout of engine/checks/aggregate/groups.ts. `groups` has each row's group, as an offset in
// doubles, and `states` is the address of one aggregate's state in the first group. A kernel that can't take every row
// lists the others at `left`, and gives their number.

import { entryBytes } from './keys';
import { UNSURE, UNUSUAL } from './vectors';

const NO_GROUP = -1;
/** Between these, neither a total nor a square can overflow or lose a bit to underflow. */
const LEAST_SUMMED: f64 = 1e-60;
const MOST_SUMMED: f64 = 1e60;
/** 2^27 + 1, with which a double splits into two halves whose products are exact. */
const SPLITTER: f64 = 134217729;

@inline
function isSameKey(a: u32, b: u32, size: u32): bool {
  if (load<u32>(a) !== load<u32>(b) || load<u16>(a, 6) !== load<u16>(b, 6)) return false;
  let at: u32 = 8;
  while (at < size && load<u32>(a + at) === load<u32>(b + at)) at += 4;
  return at === size;
}

/** The slot that has the address of an entry with this key, or else the empty slot where that belongs. */
@inline
function findSlot(entry: u32, size: u32, slots: u32, mask: u32): u32 {
  let place = load<u32>(entry) & mask;
  for (let held = load<u32>(slots + (place << 2)); held !== 0 && !isSameKey(held, entry, size); ) {
    place = (place + 1) & mask;
    held = load<u32>(slots + (place << 2));
  }
  return slots + (place << 2);
}

/** Writes an empty group at `cells` for each distinct key, and gives the number of doubles that they take. */
export function groupEntries(entry: u32, end: u32, slots: u32, mask: u32, width: u32, cells: u32, groups: u32): u32 {
  memory.fill(slots, 0, (mask + 1) << 2);
  let out = cells;
  while (entry < end) {
    const size = entryBytes(entry);
    const row = u32(load<u16>(entry, 4));
    const slot = findSlot(entry, size, slots, mask);
    let key = load<u32>(slot);
    if (key === 0) {
      key = out + (width << 3);
      for (let at = out; at < key; at += 16) v128.store(at, i32x4.splat(0));
      store<f64>(out, f64(row));
      for (let at: u32 = 0; at < size; at += 16) v128.store(key + at, v128.load(entry + at));
      store<u32>(slot, key);
      out = key + ((size + 7) & ~7);
    }
    store<u32>(groups + (row << 2), ((key - cells) >> 3) - width);
    entry += size;
  }
  return (out - cells) >> 3;
}

/** Keeps the first entry of each key, in place, and gives the new end. */
export function dropRepeatedKeys(entry: u32, end: u32, slots: u32, mask: u32): u32 {
  memory.fill(slots, 0, (mask + 1) << 2);
  let out = entry;
  while (entry < end) {
    const size = entryBytes(entry);
    const slot = findSlot(entry, size, slots, mask);
    if (load<u32>(slot) === 0) {
      for (let at: u32 = 0; at < size; at += 4) store<u32>(out + at, load<u32>(entry + at));
      store<u32>(slot, out);
      out += size;
    }
    entry += size;
  }
  return out;
}

/** Puts the selected rows in the first group, and the others in none. */
export function groupSelected(selected: u32, length: u32, groups: u32): void {
  for (let row: u32 = 0; row < length; row++) store<i32>(groups + (row << 2), i32(load<u8>(selected + row)) - 1);
}

/** Counts the rows for which `areNull` is FALSE. Without it, every row counts. */
export function countByGroup(areNull: u32, groups: u32, length: u32, states: u32, left: u32): u32 {
  let count: u32 = 0;
  for (let row: u32 = 0; row < length; row++) {
    const group = load<i32>(groups + (row << 2));
    if (group === NO_GROUP) continue;
    const truth: u8 = areNull === 0 ? 0 : load<u8>(areNull + row);
    const state = states + (group << 3);
    if (truth === UNSURE) store<u32>(left + (count++ << 2), row);
    else store<f64>(state, load<f64>(state) + f64(truth ^ 1));
  }
  return count;
}

/** What rounding took from `sum = a + b`, exactly (Knuth's two-sum). */
@inline
function roundingError(a: f64, b: f64, sum: f64): f64 {
  const part = sum - a;
  return a - (sum - part) + (b - part);
}

/** Adds to three doubles that add up to a total exactly. If it would need a fourth, it changes nothing and is false. */
@inline
function addToTotal(total: u32, value: f64): bool {
  const high = load<f64>(total) + value;
  const error = roundingError(load<f64>(total), value, high);
  const middle = load<f64>(total, 8) + error;
  const rest = roundingError(load<f64>(total, 8), error, middle);
  if (rest !== 0) {
    const low = load<f64>(total, 16) + rest;
    if (roundingError(load<f64>(total, 16), rest, low) !== 0) return false;
    store<f64>(total, low, 16);
  }
  store<f64>(total, high);
  store<f64>(total, middle, 8);
  return true;
}

/** Adds to three totals, or to none: of the values, of their rounded squares, and of what that rounding took. */
@inline
function addWithSquare(totals: u32, value: f64): bool {
  const square = value * value;
  const high = value * SPLITTER - (value * SPLITTER - value);
  const low = value - high;
  const error = high * high - square + 2 * high * low + low * low;
  const a = v128.load(totals);
  const b = v128.load(totals, 16);
  const c = v128.load(totals, 32);
  if (addToTotal(totals, value) && addToTotal(totals + 24, square) && addToTotal(totals + 48, error)) return true;
  v128.store(totals, a);
  v128.store(totals, b, 16);
  v128.store(totals, c, 32);
  return false;
}

/** A state is the count, the scale, and the totals. */
export function sumByGroup(values: u32, scale: f64, hasSquares: bool, groups: u32, length: u32, states: u32, left: u32): u32 {
  let count: u32 = 0;
  for (let row: u32 = 0; row < length; row++) {
    const group = load<i32>(groups + (row << 2));
    const value = load<f64>(values + (row << 3));
    if (group === NO_GROUP || isNaN(value)) continue;
    const state = states + (group << 3);
    const fits = abs(value) < MOST_SUMMED && (abs(value) > LEAST_SUMMED || value === 0);
    if (fits && (hasSquares ? addWithSquare(state + 16, value) : addToTotal(state + 16, value))) {
      store<f64>(state, load<f64>(state) + 1);
      store<f64>(state, scale, 8);
    } else store<u32>(left + (count++ << 2), row);
  }
  return count;
}

/** A state is the first row with the greatest value times `direction`, counted from 1; the scale; and that value. */
export function extremeByGroup(values: u32, scale: f64, direction: f64, groups: u32, length: u32, states: u32, left: u32): u32 {
  let count: u32 = 0;
  for (let row: u32 = 0; row < length; row++) {
    const group = load<i32>(groups + (row << 2));
    const value = load<f64>(values + (row << 3));
    if (group === NO_GROUP || isNaN(value)) continue;
    const state = states + (group << 3);
    if (value === UNUSUAL) store<u32>(left + (count++ << 2), row);
    else if (load<f64>(state) === 0 || value * direction > load<f64>(state, 16) * direction) {
      store<f64>(state, f64(row + 1));
      store<f64>(state, scale, 8);
      store<f64>(state, value, 16);
    }
  }
  return count;
}
