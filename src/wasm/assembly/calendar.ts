// The Gregorian calendar, from the year 1 on. Moments are microseconds since 1970.

import { combineNumbers, floorOver, givesNull, mapNumbers, UNUSUAL } from './vectors';

export const DAY: f64 = 86_400_000_000;
const DAYS_PER_ERA: u32 = 146_097;
/** From 0000-03-01 to 1970-01-01. Years that start in March have their leap day last. */
export const DAYS_TO_EPOCH = 719_468;
const YEAR_ONE: f64 = -719_162 * DAY;
/** A double holds every whole second up to here, which is past the year 9999. */
const FARTHEST: i64 = 1 << 58;
const MONTH_LENGTHS = memory.data<u8>([0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31]);
const DAYS_SINCE_MARCH = memory.data<u16>([0, 306, 337, 0, 31, 61, 92, 122, 153, 184, 214, 245, 275]);

/** The microseconds as they stand in a vector. See `NumberReading` in data/batch.ts. */
@inline
export function asMoment(micros: i64): f64 {
  const size = u64(abs(micros));
  return size <= u64(f64.MAX_SAFE_INTEGER) || (size < u64(FARTHEST) && size % 1_000_000 === 0) ? f64(micros) : UNUSUAL;
}

@inline
export function daysInMonth(year: u32, month: u32): u32 {
  return load<u8>(month, MONTH_LENGTHS) + u32(month === 2 && (year & 3) === 0 && (year % 100 !== 0 || year % 400 === 0));
}

@inline
export function daysFromCivil(year: u32, month: u32, day: u32): i32 {
  const years = year - u32(month < 3);
  const centuries = years / 100;
  const days = years * 365 + (years >> 2) - centuries + (centuries >> 2) + load<u16>(month << 1, DAYS_SINCE_MARCH) + day;
  return i32(days) - 1 - DAYS_TO_EPOCH;
}

/** The year, month and day of a moment, at bits 9, 5 and 0. Before the year 1 it gives 0. */
export function civilOf(moment: f64): u32 {
  if (moment < YEAR_ONE) return 0;
  const days = u32(i32(floorOver(moment, DAY)) + DAYS_TO_EPOCH);
  const dayOfEra = days % DAYS_PER_ERA;
  const yearOfEra = (dayOfEra - dayOfEra / 1460 + dayOfEra / 36_524 - dayOfEra / 146_096) / 365;
  const dayOfYear = dayOfEra - (yearOfEra * 365 + (yearOfEra >> 2) - yearOfEra / 100);
  const fromMarch = (5 * dayOfYear + 2) / 153;
  const year = (days / DAYS_PER_ERA) * 400 + yearOfEra + u32(fromMarch >= 10);
  return (year << 9) | ((((fromMarch + 2) % 12) + 1) << 5) | (dayOfYear - (153 * fromMarch + 2) / 5 + 1);
}

/** Takes the year, month or day, by its place in `civilOf`. */
export function civilFields(moments: u32, bit: f64, length: u32, out: u32): void {
  mapNumbers(moments, bit, length, out, (moment, bit) => {
    const civil = civilOf(moment);
    return civil === 0 ? UNUSUAL : f64((civil >> u32(bit)) & (bit === 9 ? u32.MAX_VALUE : bit === 5 ? 15 : 31));
  });
}

/** The start of the month, the quarter or the year, for a `span` of 1, 3 or 12. */
export function startsOfMonths(moments: u32, span: f64, length: u32, out: u32): void {
  mapNumbers(moments, span, length, out, (moment, span) => {
    const civil = civilOf(moment);
    const month = (civil >> 5) & 15;
    return civil === 0 ? UNUSUAL : f64(daysFromCivil(civil >> 9, month - ((month - 1) % u32(span)), 1)) * DAY;
  });
}

export function addMicros(moments: u32, micros: u32, length: u32, out: u32): void {
  for (let at: u32 = 0; at < length << 3; at += 8) {
    const moment = load<f64>(moments + at);
    const amount = load<f64>(micros + at);
    let sum = moment + amount;
    if (!(abs(sum) < f64.MAX_SAFE_INTEGER)) sum = isFinite(sum) ? asMoment(i64(moment) + i64(amount)) : givesNull(moment, amount) ? NaN : UNUSUAL;
    store<f64>(out + at, sum);
  }
}

/** A day that the new month lacks becomes its last. */
export function addMonths(moments: u32, months: u32, length: u32, out: u32): void {
  combineNumbers(moments, months, length, out, (moment, months) => {
    const civil = civilOf(moment);
    const index = f64((civil >> 9) * 12 + ((civil >> 5) & 15)) - 1 + months;
    if (civil === 0 || index < 12 || index > 200_000) return UNUSUAL;
    const year = u32(index) / 12;
    const month = u32(index) - year * 12 + 1;
    const days = daysFromCivil(year, month, min(civil & 31, daysInMonth(year, month))) - i32(floorOver(moment, DAY));
    return asMoment(i64(moment) + i64(days) * i64(DAY));
  });
}
