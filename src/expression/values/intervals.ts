import { Interval, MICROS_PER_DAY } from '../../data/value.js';
import { RowFault } from '../tree.js';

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
