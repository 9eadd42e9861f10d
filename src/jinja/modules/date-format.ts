import { type Civil, daysFromCivil } from '../../data/calendar.js';
import { parseOffset } from '../../data/time-zone.js';
import { fail } from '../jinja-error.js';
import { replaceEach } from '../python/format.js';
import { own } from '../values.js';
import { digits } from './timedelta.js';

const MONTHS = 'January February March April May June July August September October November December'.split(' ');
const WEEKDAYS = 'Monday Tuesday Wednesday Thursday Friday Saturday Sunday'.split(' ');
/** Directives that stand for others, in the C locale. */
const SHORTHANDS: Readonly<Record<string, string>> = {
  c: '%a %b %e %H:%M:%S %Y',
  D: '%m/%d/%y',
  F: '%Y-%m-%d',
  h: '%b',
  n: '\n',
  r: '%I:%M:%S %p',
  R: '%H:%M',
  t: '\t',
  T: '%H:%M:%S',
  x: '%m/%d/%y',
  X: '%H:%M:%S',
};

/** Monday is 0. */
export function weekdayOf({ year, month, day }: Civil): number {
  return (((daysFromCivil(year, month, day) + 3) % 7) + 7) % 7;
}

function dayOfYear({ year, month, day }: Civil): number {
  return daysFromCivil(year, month, day) - daysFromCivil(year, 1, 1) + 1;
}

/** A week belongs to the year of its Thursday. */
export function isoWeekOf(civil: Civil): [year: number, week: number] {
  const thursday = daysFromCivil(civil.year, civil.month, civil.day) - weekdayOf(civil) + 3;
  const year = [civil.year + 1, civil.year].find((each) => thursday >= daysFromCivil(each, 1, 1)) ?? civil.year - 1;
  return [year, Math.floor((thursday - daysFromCivil(year, 1, 1)) / 7) + 1];
}

export function offsetText(seconds: number, separator: string): string {
  const size = Math.abs(seconds);
  const parts = [Math.floor(size / 3600), Math.floor(size / 60) % 60, ...(size % 60 === 0 ? [] : [size % 60])];
  return (seconds < 0 ? '-' : '+') + parts.map((part) => digits(part)).join(separator);
}

const DIRECTIVES: Readonly<Record<string, (civil: Civil) => string | number>> = {
  '%': () => '%',
  a: (civil) => WEEKDAYS[weekdayOf(civil)]!.slice(0, 3),
  A: (civil) => WEEKDAYS[weekdayOf(civil)]!,
  b: ({ month }) => MONTHS[month - 1]!.slice(0, 3),
  B: ({ month }) => MONTHS[month - 1]!,
  C: ({ year }) => digits(Math.floor(year / 100)),
  d: ({ day }) => digits(day),
  e: ({ day }) => String(day).padStart(2),
  f: ({ microsecond }) => digits(microsecond, 6),
  G: (civil) => isoWeekOf(civil)[0],
  H: ({ hour }) => digits(hour),
  I: ({ hour }) => digits(hour % 12 || 12),
  j: (civil) => digits(dayOfYear(civil), 3),
  m: ({ month }) => digits(month),
  M: ({ minute }) => digits(minute),
  p: ({ hour }) => (hour < 12 ? 'AM' : 'PM'),
  S: ({ second }) => digits(second),
  u: (civil) => weekdayOf(civil) + 1,
  U: (civil) => digits(Math.floor((dayOfYear(civil) + 6 - ((weekdayOf(civil) + 1) % 7)) / 7)),
  V: (civil) => digits(isoWeekOf(civil)[1]),
  w: (civil) => (weekdayOf(civil) + 1) % 7,
  W: (civil) => digits(Math.floor((dayOfYear(civil) + 6 - weekdayOf(civil)) / 7)),
  y: ({ year }) => digits(year % 100),
  Y: ({ year }) => year,
};

function expanded(format: string): string {
  return replaceEach(format, /%(.)/gs, ([all, letter]) => own(SHORTHANDS, letter!) ?? all);
}

/** Python's `strftime`. `zoned` answers the directives that depend on the time zone. */
export function formatDate(civil: Civil, format: string, zoned: Readonly<Record<string, () => string>>): string {
  return replaceEach(expanded(format), /%(-?)(.)/gs, ([all, unpadded, letter = '']) => {
    const directive = own(DIRECTIVES, letter) ?? own(zoned, letter) ?? fail(`strftime() has no directive ${all}.`);
    const text = String(directive(civil));
    return unpadded ? text.replace(/^[0 ]+(?=\d)/, '') : text;
  });
}

const UP_TO_TWELVE = /^(?:1[0-2]|0?[1-9])/;
const UP_TO_SIXTY = /^[0-5]?\d/;
const FIELDS: Readonly<Record<string, RegExp | readonly string[]>> = {
  '%': /^%/,
  a: WEEKDAYS.map((name) => name.slice(0, 3)),
  A: WEEKDAYS,
  b: MONTHS.map((name) => name.slice(0, 3)),
  B: MONTHS,
  d: /^(?:3[01]|[12]\d|[0 ]?[1-9])/,
  f: /^\d{1,6}/,
  H: /^(?:2[0-3]|[01]?\d)/,
  I: UP_TO_TWELVE,
  j: /^\d{1,3}/,
  m: UP_TO_TWELVE,
  M: UP_TO_SIXTY,
  p: ['AM', 'PM'],
  S: UP_TO_SIXTY,
  y: /^\d\d/,
  Y: /^\d{4}/,
  z: /^(?:Z|[-+]\d\d:?[0-5]\d)/,
  Z: ['UTC', 'GMT'],
};

export interface ParsedDate extends Civil {
  /** Seconds east of UTC, if the text says. */
  readonly offset: number | undefined;
  readonly dayOfYear?: number | undefined;
}

/** Python's `strptime`. The fields are not yet checked against the calendar. */
export function parseDate(text: string, format: string): ParsedDate {
  const refuse = (): never => fail(`'${text}' does not match the format '${format}'.`);
  const read: Record<string, number | undefined> = {};
  let rest = text;
  for (const [all, letter] of expanded(format).matchAll(/%(.)|\s+|./gs)) {
    const literal = all.trim() === '' ? /^\s+/ : [all];
    const field = letter ? (own(FIELDS, letter) ?? fail(`strptime() has no directive ${all}.`)) : literal;
    const startsWith = (word: string): boolean => rest.slice(0, word.length).toLowerCase() === word.toLowerCase();
    const found = (field instanceof RegExp ? field.exec(rest)?.[0] : field.find(startsWith)) ?? refuse();
    rest = rest.slice(found.length);
    if (letter === 'z') read.z = parseOffset(found) ?? refuse();
    else if (letter)
      read[letter] =
        field instanceof RegExp ? Number(found.padEnd(letter === 'f' ? 6 : 0, '0')) : field.indexOf(found) + 1;
  }
  if (rest !== '') refuse();
  const { Y, y, m, b, B, d = 1, H = 0, I, p, M = 0, S = 0, f = 0, j, z } = read;
  const year = Y ?? (y === undefined ? 1900 : y + (y < 69 ? 2000 : 1900));
  const hour = I === undefined ? H : (I % 12) + (p === 2 ? 12 : 0);
  return { year, month: m ?? b ?? B ?? 1, day: d, hour, minute: M, second: S, microsecond: f, offset: z, dayOfYear: j };
}

const ISO = /^(\d{4})-?(\d\d)-?(\d\d)(?:.(\d\d)(?::?(\d\d)(?::?(\d\d)(?:[.,](\d+))?)?)?(Z|[-+][\d:]+)?)?$/;

export function parseIsoDate(text: string): ParsedDate | undefined {
  const match = ISO.exec(text);
  const offset = match?.[8] === undefined ? undefined : parseOffset(match[8]);
  if (match === null || (match[8] !== undefined && offset === undefined)) return undefined;
  const [year = 0, month = 0, day = 0, hour = 0, minute = 0, second = 0] = match
    .slice(1, 7)
    .map((part) => Number(part ?? 0));
  return {
    year,
    month,
    day,
    hour,
    minute,
    second,
    microsecond: Number((match[7] ?? '').padEnd(6, '0').slice(0, 6)),
    offset,
  };
}
