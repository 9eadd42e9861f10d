import { civilFromMicros, daysInMonth, microsFromCivil, microsOfDay } from '../../data/calendar.js';
import { instantToLocal, localToInstant } from '../../data/time-zone.js';
import { Interval, isInfinite, MICROS_PER_DAY, Moment } from '../../data/value.js';
import { RowFault } from '../tree.js';

export function finiteMicros(moment: Moment): bigint {
  if (isInfinite(moment)) throw new RowFault('an infinite date has no parts, and no distance from another');
  return moment.micros;
}

/** The local time in the zone, in microseconds since 1970. */
export function localMicros(moment: Moment, timezone: string): bigint {
  const micros = finiteMicros(moment);
  return moment.kind === 'instant' ? instantToLocal(micros, timezone) : micros;
}

export function momentAtLocal(kind: Moment['kind'], local: bigint, timezone: string): Moment {
  if (BigInt.asIntN(64, local) !== local) throw new RowFault('the date is out of range');
  if (kind === 'instant') return new Moment(kind, localToInstant(local, timezone));
  if (kind === 'date') return new Moment(kind, local - microsOfDay(local));
  return new Moment(kind, kind === 'time' ? microsOfDay(local) : local);
}

export function convertMoment(moment: Moment, kind: Moment['kind'], timezone: string): Moment {
  if (moment.kind === kind) return moment;
  if (isInfinite(moment) && kind !== 'time') return new Moment(kind, moment.micros);
  return momentAtLocal(kind, localMicros(moment, timezone), timezone);
}

/** Months and days move the wall clock, and the rest is elapsed time: across a clock change, a day is not 24 hours. */
export function addInterval(start: Moment, { months, days, micros }: Interval, timezone: string): Moment {
  const kind = start.kind === 'date' ? 'timestamp' : start.kind;
  if (isInfinite(start)) return new Moment(kind, start.micros);
  let moment = start;
  if (months !== 0) moment = momentAtLocal(kind, addMonths(localMicros(moment, timezone), months), timezone);
  if (days !== 0) moment = momentAtLocal(kind, localMicros(moment, timezone) + BigInt(days) * MICROS_PER_DAY, timezone);
  return new Moment(kind, momentAtLocal(kind, moment.micros + micros, 'UTC').micros);
}

function addMonths(local: bigint, months: number): bigint {
  const civil = civilFromMicros(local);
  const index = civil.year * 12 + civil.month - 1 + months;
  const year = Math.floor(index / 12);
  const month = index - year * 12 + 1;
  return microsFromCivil({ ...civil, year, month, day: Math.min(civil.day, daysInMonth(year, month)) });
}

const DAYS_PER_MONTH = 30;
const MAX_FIELD = 2 ** 31 - 1;

export function negateInterval({ months, days, micros }: Interval): Interval {
  return new Interval(0 - months, 0 - days, -micros);
}

/** As in PostgreSQL, a fraction of a month becomes days, and a fraction of a day becomes time. */
export function scaleInterval(interval: Interval, scale: (part: number) => number): Interval {
  const months = scale(interval.months);
  const days = scale(interval.days);
  const spareDays = Math.round((months % 1) * DAYS_PER_MONTH * 1e6) / 1e6;
  const spareTime = Math.round(((days % 1) + (spareDays % 1)) * Number(MICROS_PER_DAY));
  const micros = Math.round(scale(Number(interval.micros)));
  if (!(Math.abs(months) <= MAX_FIELD && Math.abs(days) <= MAX_FIELD && Math.abs(micros) < 2 ** 63)) {
    throw new RowFault('the interval is out of range');
  }
  const carried = Math.trunc(spareTime / Number(MICROS_PER_DAY));
  return new Interval(
    Math.trunc(months) + 0,
    Math.trunc(days) + Math.trunc(spareDays) + carried + 0,
    BigInt(micros) + (BigInt(spareTime) % MICROS_PER_DAY),
  );
}
