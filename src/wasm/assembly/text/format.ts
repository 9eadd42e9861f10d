// Values as text, as data/format-value.ts writes them.

import { civilOf, DAY } from '../calendar';
import { digitValues, nonDigits } from '../digits';
import { writeDecimal, writeDigits } from './write';
import { floorOver } from '../vectors';
import { count, fits, lacking, mapTexts, otherCount, space, span, UNSURE } from './rows';

const LONGEST: f64 = 32;

/** The operands are the number and its scale. */
export function formatNumbers(call: u32): u32 {
  return mapTexts(call, () => (fits(LONGEST) ? span(space, writeDecimal(i64(count), u32(otherCount), space)) : lacking(LONGEST)));
}

/** The operands are the moment, and 1 for its date, 2 for its time of day, or 3 for both. */
export function formatMoments(call: u32): u32 {
  return mapTexts(call, () => {
    if (!fits(LONGEST)) return lacking(LONGEST);
    const end = writeMoment(count, u32(otherCount), space);
    return end === 0 ? UNSURE : span(space, end);
  });
}

/** Besides the forms of a moment. */
const NUMBER = 0;
const UTC_INSTANT = 4;
const BOOLEAN = 5;

/** Writes a vector's values, and their spans within `text`. It lists in `left` the rows that it can't write, and counts them. */
export function formatVector(values: u32, length: u32, form: u32, scale: u32, text: u32, starts: u32, ends: u32, left: u32): u32 {
  let leftCount: u32 = 0;
  for (let row: u32 = 0, out = text; row < length; row++) {
    const value = load<f64>(values + (row << 3));
    const end = isFinite(value) ? writeValue(value, form, scale, out) : 0;
    store<i32>(starts + (row << 2), end === 0 ? -1 : out - text);
    store<i32>(ends + (row << 2), end === 0 ? -1 : end - text);
    if (end !== 0) out = end;
    else if (!isNaN(value)) store<u32>(left + (leftCount++ << 2), row);
  }
  return leftCount;
}

@inline
function writeValue(value: f64, form: u32, scale: u32, out: u32): u32 {
  if (form === NUMBER) return writeDecimal(i64(value), scale, out);
  if (form === BOOLEAN) {
    store<u64>(out, value === 0 ? 0x65736c6166 : 0x65757274);
    return out + 4 + u32(value === 0);
  }
  const end = writeMoment(value, min<u32>(form, 3), out);
  return form === UTC_INSTANT && end !== 0 ? writeField(0x3a, 0, writeField(0x2b, 0, end)) : end;
}

/** Whether cells that are known to be ISO dates or timestamps all have this size, and a space before any time. */
export function haveMomentSize(bytes: u32, starts: u32, ends: u32, length: u32, size: i32): bool {
  for (let at: u32 = 0; at < length << 2; at += 4) {
    const start = load<i32>(starts + at);
    if (start >= 0 && (load<i32>(ends + at) - start !== size || (size > 10 && load<u8>(bytes + start, 10) !== 0x20))) return false;
  }
  return true;
}

/**
 * Lists in `left` the cells that are not plain numerals, such as -12.5, and counts them. In the others it replaces
 * `mark` with a point.
 */
export function listOddNumerals(bytes: u32, starts: u32, ends: u32, length: u32, mark: u8, left: u32): u32 {
  let leftCount: u32 = 0;
  for (let row: u32 = 0; row < length; row++) {
    const start = load<i32>(starts + (row << 2));
    if (start < 0) continue;
    const first = bytes + start + u32(load<u8>(bytes + start) === 0x2d);
    const size = bytes + load<u32>(ends + (row << 2)) - first;
    const others = (nonDigits(digitValues(v128.load(first))) | (nonDigits(digitValues(v128.load(first, 16))) << 16)) & ((1 << size) - 1);
    const whole: u32 = others === 0 ? size : ctz(others);
    const hasWhole = size < 32 && whole > 0 && (whole === 1 || load<u8>(first) !== 0x30);
    const hasFraction = popcnt(others) === 1 && load<u8>(first + whole) === mark && whole + 1 < size;
    if (!hasWhole || (others !== 0 && !hasFraction)) store<u32>(left + (leftCount++ << 2), row);
    else if (hasFraction && mark !== 0x2e) store<u8>(first + whole, 0x2e);
  }
  return leftCount;
}

/** Gives 0 for a date before the year 1, or a time outside the day. */
function writeMoment(moment: f64, form: u32, out: u32): u32 {
  if (form === 2) return moment < 0 || moment > DAY ? 0 : writeClock(u64(moment), out);
  const civil = civilOf(moment);
  if (civil === 0) return 0;
  const end = writeField(0x2d, civil & 31, writeField(0x2d, (civil >> 5) & 15, writeDigits(civil >> 9, 4, out)));
  if (form === 1) return end;
  store<u8>(end, 0x20);
  return writeClock(u64(moment - floorOver(moment, DAY) * DAY), end + 1);
}

function writeField(mark: u8, value: u32, out: u32): u32 {
  store<u8>(out, mark);
  return writeDigits(value, 2, out + 1);
}

function writeClock(micros: u64, out: u32): u32 {
  const seconds = u32(micros / 1_000_000);
  out = writeField(0x3a, seconds % 60, writeField(0x3a, (seconds / 60) % 60, writeDigits(seconds / 3600, 2, out)));
  if (micros % 1_000_000 === 0) return out;
  store<u8>(out, 0x2e);
  for (out = writeDigits(micros % 1_000_000, 6, out + 1); load<u8>(out - 1) === 0x30; ) out--;
  return out;
}
