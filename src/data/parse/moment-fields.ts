import { parseZone } from './zone-names.js';

/** The fields of a date and time as written, before checking that the date exists. */
export interface MomentFields {
  readonly year: number;
  readonly month: number;
  readonly day: number;
  readonly clock?: ClockFields | undefined;
}

export interface ClockFields {
  /** Since midnight. NaN for an impossible time, such as 25:00. */
  readonly micros: number;
  /** Seconds east of UTC. */
  readonly offset?: number | undefined;
  /** In place of an offset: a name for `offsetIn`. */
  readonly zone?: string | undefined;
}

const MONTHS = 'january february march april may june july august september october november december'.split(' ');

/** From 1, for an English name or its first three or more letters. Otherwise 0. */
export function monthNumber(name: string): number {
  const start = name.toLowerCase();
  return start.length < 3 ? 0 : MONTHS.findIndex((month) => month.startsWith(start)) + 1;
}

/** The parts of a time of day, as written. */
export type ClockText = Partial<
  Record<'hour' | 'minute' | 'second' | 'fraction' | 'meridiem' | 'zone', string | undefined>
>;

export function clockOf(text: ClockText): ClockFields | undefined {
  const zone = text.zone ? parseZone(text.zone) : undefined;
  if (text.zone && zone === undefined) return undefined;
  let hour = Number(text.hour ?? 0);
  const minute = Number(text.minute ?? 0);
  const second = Number(text.second ?? 0);
  if (text.meridiem) hour = hour < 1 || hour > 12 ? Number.NaN : (hour % 12) + (/p/i.test(text.meridiem) ? 12 : 0);
  const fraction = text.fraction ? roundToEven(Number(`0.${text.fraction}`) * 1e6) : 0;
  const micros = ((hour * 60 + minute) * 60 + second) * 1e6 + fraction;
  // As in PostgreSQL, 24:00:00 and a leap second carry over.
  const exists = minute < 60 && second <= (minute === 59 ? 60 : 59) && micros <= 86_400e6;
  return { micros: exists ? micros : Number.NaN, ...zone };
}

/** How PostgreSQL drops the digits below a microsecond. */
function roundToEven(value: number): number {
  return value % 2 === 0.5 ? Math.floor(value) : Math.round(value);
}

const CLOCK =
  /^(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d+))?)?(?:[ \u202f]?([ap])\.?m\.?(?![a-z]+\/))?(?: ?([a-z+-][\w:+/[\]-]*))?$/i;

/** Reads `10:30`, `10:30:15.5`, `9:30 PM EST` and `10:30:15+02:00`. */
export function parseClock(text: string): ClockFields | undefined {
  const match = CLOCK.exec(text);
  if (match === null) return undefined;
  const [, hour, minute, second, fraction, meridiem, zone] = match;
  return clockOf({ hour, minute, second, fraction, meridiem, zone });
}

/** Joins a date to the text after it, which must be nothing or a time of day. */
export function withClock(year: number, month: number, day: number, rest: string): MomentFields | undefined {
  if (rest === '') return { year, month, day, clock: undefined };
  const gap = /^(?:[Tt]|,? +)/.exec(rest);
  const clock = gap === null ? undefined : parseClock(rest.slice(gap[0].length));
  return clock && { year, month, day, clock };
}
