import { type Interval, MICROS_PER_DAY } from '../data/value.js';

/** As PostgreSQL compares intervals: a month is 30 days. */
export function lengthInMicros({ months, days, micros }: Interval): bigint {
  return BigInt(months * 30 + days) * MICROS_PER_DAY + micros;
}
