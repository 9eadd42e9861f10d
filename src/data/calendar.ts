import { MICROS_PER_DAY } from './value.js';

/** A date and time of day with no time zone. Months and days count from 1. */
export interface Civil {
  readonly year: number;
  readonly month: number;
  readonly day: number;
  readonly hour: number;
  readonly minute: number;
  readonly second: number;
  readonly microsecond: number;
}

const DAYS_PER_ERA = 146_097;
/** From 0000-03-01 to 1970-01-01. Years that start in March have their leap day last. */
const DAYS_TO_EPOCH = 719_468;

export function daysInMonth(year: number, month: number): number {
  if (month === 2) return year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0) ? 29 : 28;
  return month === 4 || month === 6 || month === 9 || month === 11 ? 30 : 31;
}

/** Days since 1970-01-01 in the proleptic Gregorian calendar. */
export function daysFromCivil(year: number, month: number, day: number): number {
  const marchYear = month > 2 ? year : year - 1;
  const era = Math.floor(marchYear / 400);
  const dayOfYear = Math.floor((153 * ((month + 9) % 12) + 2) / 5) + day - 1;
  return era * DAYS_PER_ERA + daysBeforeYear(marchYear - era * 400) + dayOfYear - DAYS_TO_EPOCH;
}

function daysBeforeYear(yearOfEra: number): number {
  return yearOfEra * 365 + Math.floor(yearOfEra / 4) - Math.floor(yearOfEra / 100);
}

/** Microseconds since 1970-01-01. Days and clock fields past their range carry over. */
export function microsFromCivil({ year, month, day, hour, minute, second, microsecond }: Civil): bigint {
  const ofDay = ((hour * 60 + minute) * 60 + second) * 1e6 + microsecond;
  return BigInt(daysFromCivil(year, month, day)) * MICROS_PER_DAY + BigInt(ofDay);
}

/** Microseconds since the last midnight, before 1970 too. */
export function microsOfDay(micros: bigint): bigint {
  const rest = micros % MICROS_PER_DAY;
  return rest < 0n ? rest + MICROS_PER_DAY : rest;
}

export function civilFromMicros(micros: bigint): Civil {
  const ofDay = microsOfDay(micros);
  const days = Number((micros - ofDay) / MICROS_PER_DAY) + DAYS_TO_EPOCH;
  const era = Math.floor(days / DAYS_PER_ERA);
  const dayOfEra = days - era * DAYS_PER_ERA;
  const leapDays = Math.floor(dayOfEra / 1460) - Math.floor(dayOfEra / 36_524) + Math.floor(dayOfEra / 146_096);
  const yearOfEra = Math.floor((dayOfEra - leapDays) / 365);
  const dayOfYear = dayOfEra - daysBeforeYear(yearOfEra);
  const fromMarch = Math.floor((5 * dayOfYear + 2) / 153);
  const seconds = Math.floor(Number(ofDay) / 1e6);
  return {
    year: era * 400 + yearOfEra + (fromMarch >= 10 ? 1 : 0),
    month: ((fromMarch + 2) % 12) + 1,
    day: dayOfYear - Math.floor((153 * fromMarch + 2) / 5) + 1,
    hour: Math.floor(seconds / 3600),
    minute: Math.floor(seconds / 60) % 60,
    second: seconds % 60,
    microsecond: Number(ofDay) % 1e6,
  };
}
