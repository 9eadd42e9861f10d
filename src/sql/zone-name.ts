import { TestError } from '../data/errors.js';
import { instantToLocal, parseOffset } from '../data/time-zone.js';
import type { Target } from './operand.js';

const MICROS_PER_HOUR = 3_600_000_000;

/** The run's zone by name, since engines disagree on the sign of an offset. */
export function zoneOf({ timezone }: Target): string {
  if (timezone === 'UTC' || parseOffset(timezone) === undefined) return timezone;
  const hours = Number(instantToLocal(0n, timezone)) / MICROS_PER_HOUR;
  if (Number.isInteger(hours)) return `Etc/GMT${hours > 0 ? '-' : '+'}${Math.abs(hours)}`;
  throw new TestError(`A database needs the name of the zone ${timezone}, such as --timezone Asia/Kolkata.`);
}
