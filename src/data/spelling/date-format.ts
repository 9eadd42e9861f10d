import { RowgateError } from '../errors.js';
import { type DateToken, splitDateFormat } from './date-format-tokens.js';
import { parseIsoDate } from './known-dates.js';
import { clockOf, type MomentFields, monthNumber, withClock } from './moment-fields.js';

type DateParser = (text: string) => MomentFields | undefined;

const PATTERNS = {
  year: '\\d{4}',
  shortYear: '\\d\\d',
  monthName: '[a-z]{3,9}',
  weekday: '[a-z]{3,9}',
  fraction: '\\d{1,9}',
  meridiem: '[ap]m',
  zone: 'z|utc|gmt|[+-]\\d\\d(?::?\\d\\d)?',
  // Eleven digits backwards could lead to before the year 1.
  epoch: '-\\d{1,10}|\\d{1,11}',
};
const DATE_FIELDS = new Set(['year', 'shortYear', 'month', 'monthName', 'day']);

const parsers = new Map<string, DateParser>();

/** The reader for a `date_format`. A format that can't describe a date is a `RowgateError`. */
export function compileDateFormat(format: string): DateParser {
  let parser = parsers.get(format);
  if (parser === undefined) {
    parser = buildParser(format);
    parsers.set(format, parser);
  }
  return parser;
}

function buildParser(format: string): DateParser {
  const tokens = splitDateFormat(format);
  const fields = tokens.flatMap((token) => ('field' in token ? [token.field] : []));
  const has = (...names: string[]): boolean => fields.some((field) => names.includes(field));
  if (new Set(fields).size < fields.length || !has('year', 'shortYear', 'epoch')) {
    throw new RowgateError(
      `The date format '${format}' must name the year, and no part twice. Write it like dd/MM/yyyy HH:mm or %d/%m/%Y.`,
    );
  }
  const whole = new RegExp(`^${patternOf(tokens)}$`, 'i');
  // A table's one format serves its dates and its timestamps, so the time may be absent or in standard spelling.
  const dateEnd = tokens.findLastIndex((token) => 'field' in token && DATE_FIELDS.has(token.field)) + 1;
  const dateOnly = dateEnd > 0 ? new RegExp(`^${patternOf(tokens.slice(0, dateEnd))}`, 'i') : undefined;
  const rivalsIso = fields.join().startsWith('year,day,month');
  return (text) => {
    const match = whole.exec(text) ?? dateOnly?.exec(text);
    const read = match ? fieldsOf(match.groups!, text.slice(match[0].length)) : undefined;
    return read ?? (rivalsIso ? undefined : parseIsoDate(text));
  };
}

function patternOf(tokens: readonly DateToken[]): string {
  const isNumber = (token: DateToken | undefined): boolean =>
    token !== undefined && 'field' in token && !['monthName', 'weekday', 'meridiem', 'zone'].includes(token.field);
  const parts = tokens.map((token, index) => {
    if ('literal' in token) return token.literal.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
    // With no separator beside it, only its width tells where a number ends.
    const digits = isNumber(tokens[index - 1]) || isNumber(tokens[index + 1]) ? '\\d\\d' : '[ \\d]?\\d';
    return `(?<${token.field}>${PATTERNS[token.field as keyof typeof PATTERNS] ?? digits})`;
  });
  return parts.join('');
}

function fieldsOf(parts: Readonly<Record<string, string | undefined>>, rest: string): MomentFields | undefined {
  if (parts.epoch !== undefined) {
    return { year: 1970, month: 1, day: 1, clock: { micros: Number(parts.epoch) * 1e6, offset: 0 } };
  }
  const shortYear = Number(parts.shortYear);
  const year = parts.year === undefined ? shortYear + (shortYear < 69 ? 2000 : 1900) : Number(parts.year);
  const month = parts.monthName === undefined ? Number(parts.month ?? 1) : monthNumber(parts.monthName);
  const day = Number(parts.day ?? 1);
  if (parts.hour === undefined) return withClock(year, month, day, rest);
  const clock = rest === '' ? clockOf(parts) : undefined;
  return clock && { year, month, day, clock };
}
