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
    const civil = civilOf(count);
    if (!fits(LONGEST)) return lacking(LONGEST);
    if (civil === 0) return UNSURE;
    if (otherCount === 2) return span(space, writeClock(u64(count), space));
    const end = writeField(0x2d, civil & 31, writeField(0x2d, (civil >> 5) & 15, writeDigits(civil >> 9, 4, space)));
    if (otherCount === 1) return span(space, end);
    store<u8>(end, 0x20);
    return span(space, writeClock(u64(count - floorOver(count, DAY) * DAY), end + 1));
  });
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
