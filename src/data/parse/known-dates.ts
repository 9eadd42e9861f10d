import { Unreadable } from '../value.js';
import { clockOf, type MomentFields, monthNumber, withClock } from './moment-fields.js';
import { parseZone } from './zone-names.js';

const ISO = /^(\d{4})-(\d\d)-(\d\d)/;
const YEAR_FIRST = /^(\d{4})([-/.])(\d\d?)\2(\d\d?)/;
const COMPACT = /^(\d{4})(\d\d)(\d\d)(?:T(\d\d)(\d\d)(\d\d)(Z|[+-]\d{4})?$)?/;
const YEAR_LAST = /^(\d\d?)([-/]|\. ?)(\d\d?)\2(\d{4})/;
const WEEKDAY = /^(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?,? /i;
const DAY_THEN_NAME = /^(?<day>\d\d?)(?:st|nd|rd|th|\.)?[-/ ]?(?<name>[a-z]{3,9})[.,]?[-/ ]?(?<year>\d{4})/i;
const NAME_THEN_DAY = /^(?<name>[a-z]{3,9})\.?[-/ ](?<day>[ \d]?\d)(?:st|nd|rd|th)?,?[-/ ](?<year>\d{4})/i;
const YEAR_THEN_NAME = /^(?<year>\d{4})[-/ ](?<name>[a-z]{3,9})[-/ ](?<day>\d\d?)/i;

export function parseIsoDate(text: string): MomentFields | undefined {
  const match = ISO.exec(text);
  return match ? withClock(Number(match[1]), Number(match[2]), Number(match[3]), text.slice(10)) : undefined;
}

/** Parses the common date formats. A date whose day and month could be swapped is `Unreadable`. */
export function parseKnownDate(text: string): MomentFields | Unreadable | undefined {
  return parseIsoDate(text) ?? yearFirst(text) ?? yearLast(text) ?? compact(text) ?? namedMonth(text);
}

function yearFirst(text: string): MomentFields | undefined {
  const match = YEAR_FIRST.exec(text);
  if (match === null) return undefined;
  return withClock(Number(match[1]), Number(match[3]), Number(match[4]), text.slice(match[0].length));
}

function compact(text: string): MomentFields | undefined {
  const match = COMPACT.exec(text);
  if (match === null) return undefined;
  const [date, year, month, day, hour, minute, second, zone] = match;
  const fields = withClock(Number(year), Number(month), Number(day), text.slice(date.length));
  if (fields === undefined || hour === undefined) return fields;
  const clock = clockOf({ hour, minute, second, zone });
  return clock && { ...fields, clock };
}

function yearLast(text: string): MomentFields | Unreadable | undefined {
  const match = YEAR_LAST.exec(text);
  if (match === null) return undefined;
  const [first, separator, second] = [Number(match[1]), match[2]!, Number(match[3])];
  const dayFirst = withClock(Number(match[4]), second, first, text.slice(match[0].length));
  // Wherever dates are written with dots, the day comes first.
  if (dayFirst === undefined || separator.startsWith('.') || first > 12 || first === second) return dayFirst;
  if (second > 12 || first === 0 || second === 0) return { ...dayFirst, month: first, day: second };
  const format = (...parts: string[]): string => [...parts, 'yyyy'].join(separator);
  return new Unreadable(
    `has an ambiguous date order, day or month first: set --date-format ${format('dd', 'MM')} or ${format('MM', 'dd')}`,
  );
}

function namedMonth(text: string): MomentFields | undefined {
  const date = text.replace(WEEKDAY, '');
  const match = DAY_THEN_NAME.exec(date) ?? NAME_THEN_DAY.exec(date) ?? YEAR_THEN_NAME.exec(date);
  if (match === null) return undefined;
  const { year, name, day } = match.groups!;
  const month = monthNumber(name!);
  return month === 0 ? undefined : withClock(Number(year), month, Number(day), date.slice(match[0].length));
}

/** A hint for text that looks like a date but is in no known format. */
export function dateHint(text: string): string | undefined {
  if (/^\d\d?([-/. ])(?:\d\d?|[a-z]{3})\1\d\d(?: |$)/i.test(text)) {
    return 'its year has two digits: set --date-format, such as dd/MM/yy';
  }
  if (/^\d{10}$/.test(text)) return 'it looks like seconds since 1970: set --date-format %s';
  if (/^\d{12,13}$/.test(text) && !/^(?:19|20)\d{10}$/.test(text))
    return 'it looks like milliseconds since 1970: set --date-format epoch_millis';
  if (/^\d{5}(?:[.,]\d+)?$/.test(text))
    return "it looks like a spreadsheet's day number: set --date-format excel_serial";
  if (
    /:\d\d(?:\.\d+)? (?:[A-Z]{3,5}|\w+\/[\w/]+)$/.test(text) &&
    parseZone(text.slice(text.lastIndexOf(' ') + 1)) === undefined
  )
    return 'its zone is not known: write an offset such as +02:00, or a name such as Europe/Prague';
  return /^\d+[-/. ]\w+[-/. ]\d/.test(text) ? 'set --date-format to say how it is written' : undefined;
}
