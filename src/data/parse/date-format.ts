import { RowgateError } from '../errors.js';
import { parseEpochMillis, parseSerialDate } from './counted-dates.js';
import { parseIsoDate } from './known-dates.js';
import { clockOf, type MomentFields, monthNumber, withClock } from './moment-fields.js';
import { ZONE_NAME } from './zone-names.js';

export type DateToken = { readonly field: string } | { readonly literal: string };

/** Each field's tokens in strftime, in Java and Spark, and in PostgreSQL. */
const FIELD_TOKENS = {
  year: '%Y yyyy YYYY uuuu',
  shortYear: '%y yy YY',
  month: '%m MM M',
  monthName: '%b %B %h MMMM MMM MONTH Month MON Mon',
  day: '%d %e dd d DD D',
  weekday: '%a %A EEEE EEE',
  hour: '%H %I %k %l HH24 HH12 HH H hh h',
  minute: '%M mm m MI',
  second: '%S ss s',
  fraction: '%f SSSSSSSSS SSSSSS SSS SS S US MS',
  meridiem: '%p AM PM a A',
  zone: '%z %:z %Z XXX XX X xxx xx x ZZ Z OF',
  epoch: '%s',
};

const FIELDS = new Map(
  Object.entries(FIELD_TOKENS).flatMap(([field, names]) => names.split(' ').map((name) => [name, field] as const)),
);
const LETTERS = [...FIELDS.keys()].filter((name) => !name.startsWith('%')).sort((a, b) => b.length - a.length);
const LETTER_TOKEN = new RegExp(`'[^']*'|"[^"]*"|${LETTERS.join('|')}|.`, 'gs');

export function splitDateFormat(format: string): DateToken[] {
  const strftime = format.includes('%');
  const pieces = strftime ? strftimePieces(format) : letterPieces(format);
  return pieces.map((piece) => {
    const field = !strftime || piece.startsWith('%') ? FIELDS.get(piece) : undefined;
    if (field !== undefined) return { field };
    if (strftime ? /^%(?!%)/.test(piece) : /^[a-su-z]/i.test(piece)) {
      throw new RowgateError(
        `The date format '${format}' has an unknown part '${piece}'. Write it like dd/MM/yyyy, or give epoch_millis or excel_serial.`,
      );
    }
    return { literal: piece === '%%' ? '%' : piece.replace(/^(['"])(.*)\1$/s, '$2') };
  });
}

function strftimePieces(format: string): string[] {
  const shorthands: Record<string, string> = { '%F': '%Y-%m-%d', '%T': '%H:%M:%S', '%R': '%H:%M', '%D': '%m/%d/%y' };
  const expanded = format.replace(/%-?(.)/gs, (_, letter) => shorthands[`%${letter}`] ?? `%${letter}`);
  return expanded.match(/%:z|%.|./gs) ?? [];
}

/**
 * People write `dd/mm/yyyy` and `HH:MM:SS`, so a token's position decides between month and minute, or second and
 * fraction.
 */
function letterPieces(format: string): string[] {
  const pieces: string[] = format.match(LETTER_TOKEN) ?? [];
  const hourAt = pieces.findIndex((piece) => FIELDS.get(piece) === 'hour');
  return pieces.map((piece, index) => {
    const afterColon = pieces[index - 1] === ':' && hourAt >= 0 && hourAt < index;
    if (piece === 'MM' && afterColon) return 'mm';
    if (piece === 'SS' && (afterColon || pieces[index - 1] === 'MI')) return 'ss';
    return /^mm?$/.test(piece) && (hourAt < 0 || index < hourAt) ? 'MM' : piece;
  });
}

type DateParser = (text: string) => MomentFields | undefined;

const PATTERNS = {
  year: '\\d{4}',
  shortYear: '\\d\\d',
  monthName: '[a-z]{3,9}',
  weekday: '[a-z]{3,9}',
  fraction: '\\d{1,9}',
  meridiem: '[ap]m',
  zone: `z|utc|gmt|[+-]\\d\\d(?::?\\d\\d)?|${ZONE_NAME}`,
  // A negative value of eleven digits could be before the year 1.
  epoch: '-\\d{1,10}|\\d{1,11}',
};
export const DATE_FIELDS = new Set(['year', 'shortYear', 'month', 'monthName', 'day']);

/** Formats that are a name, and have no parts. */
const NAMED_FORMATS = new Map<string, DateParser>([
  ['epoch_millis', parseEpochMillis],
  ['excel_serial', parseSerialDate],
]);

/** Whether it counts time from a fixed day. JSON and typed files hold such a date as a number. */
export function countsTime(format: string | undefined): boolean {
  return format !== undefined && (NAMED_FORMATS.has(format) || format === '%s');
}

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

/** What a format's tokens say, for the exact reader and for the kernels alike. */
export interface DateOutline {
  readonly fields: readonly string[];
  /** It names the year, and no part twice. */
  readonly isValid: boolean;
  /** How many tokens there are up to the date's last field. */
  readonly dateEnd: number;
  /** It would read an ISO date with the day and month swapped. */
  readonly rivalsIso: boolean;
}

export function outlineOf(tokens: readonly DateToken[]): DateOutline {
  const fields = tokens.flatMap((token) => ('field' in token ? [token.field] : []));
  const hasYear = ['year', 'shortYear', 'epoch'].some((field) => fields.includes(field));
  return {
    fields,
    isValid: hasYear && new Set(fields).size === fields.length,
    dateEnd: tokens.findLastIndex((token) => 'field' in token && DATE_FIELDS.has(token.field)) + 1,
    rivalsIso: fields.join().startsWith('year,day,month'),
  };
}

function buildParser(format: string): DateParser {
  const named = NAMED_FORMATS.get(format);
  if (named) return (text) => named(text) ?? parseIsoDate(text);
  const tokens = splitDateFormat(format);
  const { isValid, dateEnd, rivalsIso } = outlineOf(tokens);
  if (!isValid) {
    throw new RowgateError(
      `The date format '${format}' must name the year, and no part twice. Write it like dd/MM/yyyy HH:mm or %d/%m/%Y.`,
    );
  }
  const whole = new RegExp(`^${patternOf(tokens)}$`, 'i');
  // One format serves a table's dates and its timestamps, so the time may be absent or in the standard form.
  const dateOnly = dateEnd > 0 ? new RegExp(`^${patternOf(tokens.slice(0, dateEnd))}`, 'i') : undefined;
  return (text) => {
    const match = whole.exec(text) ?? dateOnly?.exec(text);
    const read = match ? fieldsOf(match.groups!, text.slice(match[0].length)) : undefined;
    return read ?? (rivalsIso ? undefined : parseIsoDate(text));
  };
}

/** With no separator beside it, only its width tells where a number ends. */
export function hasFixedWidth(tokens: readonly DateToken[], index: number): boolean {
  return [tokens[index - 1], tokens[index + 1]].some(
    (token) => token && 'field' in token && !['monthName', 'weekday', 'meridiem', 'zone'].includes(token.field),
  );
}

function patternOf(tokens: readonly DateToken[]): string {
  const parts = tokens.map((token, index) => {
    if ('literal' in token) return token.literal.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
    const digits = hasFixedWidth(tokens, index) ? '\\d\\d' : '[ \\d]?\\d';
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
