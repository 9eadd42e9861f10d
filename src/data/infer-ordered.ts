import { lazyPattern } from './lazy-pattern.js';
import { readMoment, readTime } from './parse/moment.js';
import { parseClock } from './parse/moment-fields.js';
import { decimalOf } from './parse/number.js';
import { decimalMark, numeralHint, standardNumeral } from './parse/numeral.js';
import { trimSpaces } from './parse/text.js';
import { inferValue } from './read-value.js';
import { type ParseOptions, Unreadable, type Value } from './value.js';

const MONTH =
  '(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)';
const WEEKDAY = '(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6}[.,]? )?';
/** `2025-01` is not among these, since its order as text is right. */
const LIKE_A_DATE = lazyPattern(
  `^${WEEKDAY}(?:${[
    String.raw`(?:\d\d?|\d{4})([-/]|\. ?)\d\d?\1\d{1,4}(?:$|[ ,T_])`,
    String.raw`\d\d?/\d\d?(?:$| \d)|\d\d?[-/]\d{4}$|\d{4}[-/]\d$|\d{4}[年년]|q[1-4][-/ ]\d{4}$`,
    String.raw`\d{1,4}(?:st|nd|rd|th|\.)?[-/ ]?${MONTH}(?:$|[-/., ]{0,2}\d)`,
    // A month in any language: `5 janvier 2024`, `5 de enero de 2024`.
    String.raw`\d\d?\.?[- ](?:de )?\p{L}{3,12}\.?[- ](?:de )?(?:19|20)\d\d(?:$|,? \d)`,
    String.raw`${MONTH}\.?[-/ ]{1,2}\d{1,4}(?:st|nd|rd|th)?(?:$|[-/, ]{1,2}\d)`,
  ].join('|')})`,
  'iu',
);
const LIKE_A_TIME =
  /^(?:-?\d+:\d\d(?::\d\d)?(?:[.,]\d+)?(?:\s?[a-z.]{1,4})?(?: ?[a-z]{0,4}[+-][\d:]+| [a-z]{3,4})?|\d\d?(?:\.\d\d)?\s?[ap]\.?m\.?)$/i;
/** `8h40`, `1h 30m`, `2 days 04:00:00` */
const LIKE_A_DURATION = /^\d+ ?(?:h|hrs?|hours?|m|min|days?),? ?\d[\d:]*(?: ?(?:m|min|minutes|s|h|hours?))?(?: \d+s)?$/;
/** `$1.2M`, `9 €/kg`: a currency sign beside the first digits, whatever follows. */
const LIKE_A_PRICE = lazyPattern(String.raw`^[-+(]?(?:\p{Sc}\s?-?\d|\d[\d.,]*\s?\p{Sc})`, 'u');
const LIKE_A_NUMBER = /^[-+(\u2212\u2013]?[\d\uff10-\uff19.,'\s]+[-)]?$/;

/** A sign or bracket, a unit, the digits, a unit, and a closing bracket or minus. */
const AMOUNT = lazyPattern(
  String.raw`^([-+(\u2212]?)([\p{L}\p{Sc}]{0,4}\.??)\s?([-+]?\.?\d(?:[\d.,'\s]{0,60}\d)?)\s?([\p{L}\p{Sc}%°]{0,7})([-)]?)$`,
  'u',
);
const CURRENCY = lazyPattern(String.raw`^(?:[A-Z]{0,3}\p{Sc}|kr\.?|Rs\.?|zł|Kč|Ft)$`, 'u');
const MEASURE =
  /^(?:%|°[CF]?|[kmc]?m|[km]?g|m?l|lbs?|oz|mi|ft|k|[kKMGT]i?B|m?s|h|(?:sec|second|min|minute|hr|hour|day|week|month|year)s?)$/;

let currencyCodes: ReadonlySet<string> | undefined;

function isCurrency(unit: string): boolean {
  if (!/^[A-Z]{3}$/.test(unit)) return CURRENCY().test(unit);
  currencyCodes ??= new Set(Intl.supportedValuesOf('currency'));
  return currencyCodes.has(unit);
}

/** Takes `$9.50`, `12 %` or `3 kg` apart. Undefined for any other text. */
export function splitAmount(text: string): { number: string; unit: string } | undefined {
  const [, sign, before, digits, after, end] = AMOUNT().exec(trimSpaces(text)) ?? [];
  if (digits === undefined || (before && after)) return undefined;
  const isUnit = before ? isCurrency(before) : isCurrency(after!) || MEASURE.test(after!);
  return isUnit ? { number: `${sign}${digits}${end}`, unit: before || after! } : undefined;
}

/**
 * Infers the value of untyped text for ordering. It does what `inferValue` does, and also parses a time of day or a
 * number with thousands separators. Text that looks like a date, time or amount but is ambiguous is `Unreadable`,
 * because ordering it as text would be wrong: `8:40` would come after `10:05`. Any other text is returned as it is.
 */
export function inferOrderedValue(text: string, parseOptions: ParseOptions): Value | Unreadable {
  const inferred = inferValue(text, parseOptions);
  if (typeof inferred !== 'string' || !/[\d\uff10-\uff19]/.test(text)) return inferred;
  const trimmed = trimSpaces(text);
  const numeral = standardNumeral(trimmed, parseOptions) ?? groupedNumeral(trimmed, parseOptions);
  if (numeral !== undefined) return decimalOf(numeral);
  if (LIKE_A_TIME.test(trimmed)) return timeOfDay(trimmed);
  if (LIKE_A_DATE().test(trimmed)) return unreadableDate(trimmed, parseOptions);
  if (LIKE_A_DURATION.test(trimmed)) return withRemedy('is no time of day or number: write it as one, such as 08:40');
  if (LIKE_A_PRICE().test(trimmed) || splitAmount(trimmed)) {
    return new Unreadable(
      'has a currency or unit: set --currency or --percent, remove it with replace(), or declare data_type: text',
    );
  }
  const hint = LIKE_A_NUMBER.test(trimmed) ? numeralHint(trimmed, parseOptions) : undefined;
  return hint === undefined ? text : withRemedy(`is not a number; ${hint}`);
}

/**
 * Parses thousands separators only where they are unambiguous: `10,000.00` is, and `10,000` is not. A decimal comma is
 * never assumed, even in `1.000,50`, since a `1.500` in the same column would be read as one and a half.
 */
function groupedNumeral(text: string, parseOptions: ParseOptions): string | undefined {
  if (parseOptions.thousands || /^[+-]?\d+[.,]\d+$/.test(text)) return undefined;
  const decimal = decimalMark(parseOptions);
  return [decimal === '.' ? ',' : '.', ' ', "'"]
    .map((thousands) => standardNumeral(text, { decimal, thousands }))
    .find((numeral) => numeral !== undefined);
}

function timeOfDay(text: string): Value | Unreadable {
  const clock = text.replace(/^(\d\d?)(?:\.(\d\d))?(?=\s?[ap])/i, (_, hour, minute = '00') => `${hour}:${minute}`);
  // A time drops its offset, which would change the order.
  const fields = parseClock(clock);
  if (fields?.offset || fields?.zone)
    return new Unreadable('is a time with an offset but no date: declare its data_type');
  const time = readTime(clock);
  return time instanceof Unreadable
    ? new Unreadable('is not a time of day: declare data_type: interval, or text')
    : time;
}

function unreadableDate(text: string, parseOptions: ParseOptions): Value | Unreadable {
  const moment = readMoment(text, parseOptions);
  if (!(moment instanceof Unreadable)) return moment;
  const reason = moment.reason.replace('is not a timestamp', 'is not a date');
  // It may already name a flag, or in the library an option.
  return withRemedy(/--|`reading\./.test(reason) ? reason : `${reason}: check it and --date-format`);
}

function withRemedy(reason: string): Unreadable {
  return new Unreadable(`${reason} (or declare data_type: text, to order it as text)`);
}
