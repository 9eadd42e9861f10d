import { Interval, type Unreadable } from '../value.js';
import { notA } from './text.js';

interface Length {
  months: number;
  days: number;
  micros: bigint;
}

const UNIT_NAMES: readonly (readonly [keyof Length, number, string])[] = [
  ['months', 1200, 'century centuries'],
  ['months', 120, 'decade decades'],
  ['months', 12, 'year years yr yrs y'],
  ['months', 3, 'quarter quarters'],
  ['months', 1, 'month months mon mons'],
  ['days', 7, 'week weeks w'],
  ['days', 1, 'day days d'],
  ['micros', 3600e6, 'hour hours hr hrs h'],
  ['micros', 60e6, 'minute minutes min mins m'],
  ['micros', 1e6, 'second seconds sec secs s'],
  ['micros', 1e3, 'millisecond milliseconds ms'],
  ['micros', 1, 'microsecond microseconds us'],
];
const UNITS = new Map(
  UNIT_NAMES.flatMap(([field, size, names]) => names.split(' ').map((name) => [name, { field, size }] as const)),
);

const TERM = /([+-]?)(\d{1,10}):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))? *|([+-]?\d{1,15}(?:\.\d+)?) *(?:([a-z]+),? *|$)/y;
const ISO = /^p(?:(-?\d+)y)?(?:(-?\d+)m)?(?:(-?\d+)w)?(?:(-?\d+)d)?(?:t(?:(-?\d+)h)?(?:(-?\d+)m)?(?:(-?[\d.]+)s)?)?$/;
const ISO_UNITS = ['year', 'month', 'week', 'day', 'hour', 'minute', 'second'];

/** Reads PostgreSQL's `1 year 2 mons 3 days 04:05:06` and ISO 8601's `P1Y2M3DT4H`. */
export function readInterval(text: string): Interval | Unreadable {
  const lower = text.toLowerCase();
  const amounts = ISO.exec(lower)?.slice(1);
  const words = amounts?.map((amount, index) => (amount ? `${amount} ${ISO_UNITS[index]} ` : '')).join('') ?? lower;
  const length = sumTerms(words.replace(/^@ ?| ago$/g, ''));
  if (length === undefined) return notA('an interval', text);
  const { months, days, micros } = length;
  const isTooLong = Math.max(Math.abs(months), Math.abs(days)) >= 2 ** 31 || Math.abs(Number(micros)) >= 2 ** 63;
  if (isTooLong) return notA('an interval', text, 'it is too long');
  return words.endsWith(' ago') ? new Interval(0 - months, 0 - days, -micros) : new Interval(months, days, micros);
}

function sumTerms(words: string): Length | undefined {
  const length = { months: 0, days: 0, micros: 0n };
  TERM.lastIndex = 0;
  do {
    const match = TERM.exec(words);
    if (match === null) return undefined;
    const [, sign, hours, minutes, seconds = '0', amount, name = 'second'] = match;
    const unit = UNITS.get(name);
    if (unit === undefined) return undefined;
    if (amount === undefined) {
      add(length, 'micros', 60e6, Number(sign + String(Number(hours) * 60 + Number(minutes))));
      add(length, 'micros', 1e6, Number(sign + seconds));
    } else add(length, unit.field, unit.size, Number(amount));
  } while (TERM.lastIndex < words.length);
  return length;
}

/** A fraction spills into the next field, at 30 days a month and 24 hours a day. Years round to whole months. */
function add(length: Length, field: keyof Length, size: number, amount: number): void {
  if (field === 'micros') {
    length.micros += BigInt(Math.trunc(amount)) * BigInt(size) + BigInt(Math.round((amount % 1) * size));
    return;
  }
  const total = field === 'months' && size > 1 ? Math.round(amount * size) : amount * size;
  length[field] += Math.trunc(total);
  if (field === 'months') add(length, 'days', 30, total % 1);
  else add(length, 'micros', 86_400e6, total % 1);
}
