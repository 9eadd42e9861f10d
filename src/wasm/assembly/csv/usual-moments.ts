import { asMoment, DAYS_TO_EPOCH } from '../calendar';
import { highPair } from '../digits';
import { DATE, INSTANT, withFraction } from '../moment-text';
import { UNUSUAL } from './settings';

const DATE_SIZE = 10;
const TIMESTAMP_SIZE = 19;
/** By month, from 1. A 29 February is left to the slower reader. */
const MONTH_LENGTHS = memory.data<u8>([0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31, 0, 0, 0]);

/** How many of the cells that `usualMoments` last took have a fraction or an offset that is unusual. */
export let leftUnusual: u32 = 0;

/**
 * Reads four cells at a time, for as long as all are dates, or all are timestamps with seconds. Gives their count.
 * Each vector holds the same four characters of every cell, so its constants read from right to left.
 */
export function usualMoments(startAt: u32, startStep: u32, boundAt: u32, boundStep: u32, length: u32, out: u32, kind: i32): u32 {
  leftUnusual = 0;
  let row: u32 = 0;
  for (; row + 4 <= length; row += 4, out += 32, startAt += startStep << 2, boundAt += boundStep << 2) {
    const a = load<u32>(startAt);
    const b = load<u32>(startAt + startStep);
    const c = load<u32>(startAt + 2 * startStep);
    const d = load<u32>(startAt + 3 * startStep);
    const aSize = load<i32>(boundAt) - 1 - i32(a);
    const bSize = load<i32>(boundAt + boundStep) - 1 - i32(b);
    const cSize = load<i32>(boundAt + 2 * boundStep) - 1 - i32(c);
    const dSize = load<i32>(boundAt + 3 * boundStep) - 1 - i32(d);
    const least = min(min(aSize, bSize), min(cSize, dSize));
    const most = max(max(aSize, bSize), max(cSize, dSize));
    const hasClock = least >= TIMESTAMP_SIZE;
    if (hasClock ? kind === DATE : least !== DATE_SIZE || most !== DATE_SIZE || kind === INSTANT) break;

    // Each digit becomes its value, and each mark that is in its place becomes zero.
    const yearText = v128.xor(wordsAt(a, b, c, d, 0), lanes(0x30303030));
    const monthText = v128.xor(wordsAt(a, b, c, d, 4), lanes(0x2d30302d));
    const dayText = v128.xor(wordsAt(a, b, c, d, 8), lanes(0x30203030));
    let faults = v128.or(i8x16.sub_sat_u(yearText, lanes(0x09090909)), i8x16.sub_sat_u(monthText, lanes(0x00090900)));
    faults = v128.or(faults, i8x16.sub_sat_u(dayText, lanes(0xffff0909)));
    const year = i32x4.dot_i16x8_s(pairsOf(yearText), lanes(0x00010064));
    const month = pairsOf(i32x4.shr_u(monthText, 8));
    const day = v128.and(pairsOf(dayText), lanes(0xff));
    const daysBefore = i32x4.sub(day, lanes(1));
    const isInMonth = i32x4.lt_u(daysBefore, i8x16.swizzle(v128.load(MONTH_LENGTHS), month));
    faults = v128.or(faults, v128.or(v128.not(isInMonth), i32x4.eq(year, lanes(0))));

    let seconds = lanes(0);
    if (hasClock) {
      const minuteText = v128.xor(wordsAt(a, b, c, d, 12), lanes(0x30303a30));
      const secondText = v128.xor(wordsAt(a, b, c, d, 15), lanes(0x30303a30));
      // A T becomes zero too.
      const gapText = v128.andnot(dayText, i8x16.eq(dayText, lanes(0x00740000)));
      const hour = pairsOf(v128.or(i32x4.shr_u(dayText, 24), i32x4.shr_u(i32x4.shl(minuteText, 24), 16)));
      faults = v128.or(faults, v128.or(i8x16.sub_sat_u(gapText, lanes(0x02000909)), i32x4.gt_s(hour, lanes(23))));
      faults = v128.or(faults, i8x16.sub_sat_u(i8x16.max_u(minuteText, secondText), lanes(0x09050009)));
      const minutes = i32x4.dot_i16x8_s(v128.bitselect(hour, pairsOf(minuteText), lanes(0xffff)), lanes(0x003c0e10));
      seconds = i32x4.add(minutes, i32x4.shr_u(pairsOf(secondText), 16));
    }
    if (v128.any_true(faults)) break;

    const days = i32x4.add(monthStarts(year, month), daysBefore);
    v128.store(out, microsAt(f64x2.convert_low_i32x4_s(days), f64x2.convert_low_i32x4_s(seconds)));
    v128.store(out, microsAt(highPair(days), highPair(seconds)), 16);
    if (most <= TIMESTAMP_SIZE && kind !== INSTANT) continue;
    addRest(out, a, aSize, kind);
    addRest(out + 8, b, bSize, kind);
    addRest(out + 16, c, cSize, kind);
    addRest(out + 24, d, dSize, kind);
  }
  return row;
}

/** `daysFromCivil` for the first of each month, with products and shifts in place of its table and its division. */
@inline
function monthStarts(year: v128, month: v128): v128 {
  const isEarly = i32x4.lt_s(month, lanes(3));
  const years = i32x4.add(year, isEarly);
  const months = i32x4.add(month, v128.and(isEarly, lanes(12)));
  const centuries = i32x4.shr_u(i32x4.dot_i16x8_s(years, lanes(5243)), 19);
  const sinceMarch = i32x4.shr_u(i32x4.sub(i32x4.dot_i16x8_s(months, lanes(979)), lanes(2919)), 5);
  const days = i32x4.sub(i32x4.shr_u(i32x4.dot_i16x8_s(years, lanes(1461)), 2), centuries);
  return i32x4.sub(i32x4.add(i32x4.add(days, i32x4.shr_u(centuries, 2)), sinceMarch), lanes(DAYS_TO_EPOCH));
}

@inline
function microsAt(days: v128, seconds: v128): v128 {
  return f64x2.mul(f64x2.add(f64x2.mul(days, f64x2.splat(86_400)), seconds), f64x2.splat(1_000_000));
}

/** Adds a cell's fraction and offset to its value. */
@inline
function addRest(out: u32, start: i32, size: i32, kind: i32): void {
  const moment = asMoment(withFraction(i64(load<f64>(out)), start + TIMESTAMP_SIZE, start + size, kind));
  store<f64>(out, moment);
  leftUnusual += u32(moment === UNUSUAL);
}

@inline
function wordsAt(a: u32, b: u32, c: u32, d: u32, offset: u32): v128 {
  return v128.load32_lane(d + offset, v128.load32_lane(c + offset, v128.load32_lane(b + offset, v128.load32_zero(a + offset), 1), 2), 3);
}

/** The number that each two digits make. */
@inline
function pairsOf(digits: v128): v128 {
  return i16x8.shr_u(i16x8.mul(digits, lanes(0x0a010a01)), 8);
}

@inline
function lanes(word: u32): v128 {
  return i32x4.splat(word);
}
