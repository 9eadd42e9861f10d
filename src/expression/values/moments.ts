import { civilFromMicros, daysInMonth, microsFromCivil, microsOfDay } from '../../data/calendar.js';
import { instantToLocal, localToInstant } from '../../data/time-zone.js';
import { type Interval, MICROS_PER_DAY, Moment } from '../../data/value.js';
import { RowFault } from '../tree.js';

/** What the wall clock reads. */
export function localMicros({ kind, micros }: Moment, timezone: string): bigint {
  return kind === 'instant' ? instantToLocal(micros, timezone) : micros;
}

export function momentAtLocal(kind: Moment['kind'], local: bigint, timezone: string): Moment {
  if (BigInt.asIntN(64, local) !== local) throw new RowFault('the date is out of range');
  if (kind === 'instant') return new Moment(kind, localToInstant(local, timezone));
  if (kind === 'date') return new Moment(kind, local - microsOfDay(local));
  return new Moment(kind, kind === 'time' ? microsOfDay(local) : local);
}

export function convertMoment(moment: Moment, kind: Moment['kind'], timezone: string): Moment {
  return moment.kind === kind ? moment : momentAtLocal(kind, localMicros(moment, timezone), timezone);
}

/** Months and days move the wall clock, and the rest is elapsed time: across a clock change, a day is not 24 hours. */
export function addInterval(start: Moment, { months, days, micros }: Interval, timezone: string): Moment {
  const kind = start.kind === 'date' ? 'timestamp' : start.kind;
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
