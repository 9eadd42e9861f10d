// Values as text, as data/format-value.ts writes them.

import { civilOf, DAY } from '../calendar';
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

/** Writes a file's moments in one such form, and their spans within `text`. False if one has no such text. */
export function formatStoredMoments(moments: u32, length: u32, form: u32, text: u32, starts: u32, ends: u32): bool {
  for (let at: u32 = 0, out = text; at < length << 2; at += 4, moments += 8) {
    const moment = load<f64>(moments);
    store<i32>(starts + at, isNaN(moment) ? -1 : out - text);
    if (!isNaN(moment)) out = isFinite(moment) ? writeMoment(moment, form, out) : 0;
    if (out === 0) return false;
    store<i32>(ends + at, isNaN(moment) ? -1 : out - text);
  }
  return true;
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
