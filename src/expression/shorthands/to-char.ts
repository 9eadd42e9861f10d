import { call, numberLiteral, stringLiteral } from '../syntax/nodes.js';
import { expr } from '../syntax/template.js';
import type { Expr } from '../tree.js';
import { asTimestamp, fieldOf, quotedText, type Shorthand } from './shorthand.js';

/** @param written The pattern as it stands in the format, whose letter case a name follows. */
type Pattern = (moment: Expr, written: string, padded: boolean) => Expr;

const MONTHS = 'January February March April May June July August September October November December'.split(' ');
const DAYS = 'Monday Tuesday Wednesday Thursday Friday Saturday Sunday'.split(' ');
const LONGEST_NAME = 9;

function digits(width: number, value: string | ((moment: Expr) => Expr), keepsZeros = false): Pattern {
  return (moment, _, padded) => {
    const number = typeof value === 'string' ? fieldOf(value, moment) : value(moment);
    const text = expr`cast(cast(${number} as integer) as text)`;
    return padded || keepsZeros ? expr`lpad(${text}, ${numberLiteral(`${width}`)}, '0')` : text;
  };
}

function fraction(width: number): Pattern {
  const micros = digits(6, (moment) => expr`${fieldOf('microsecond', moment)} % 1000000`, true);
  return (...args) => expr`left(${micros(...args)}, ${numberLiteral(`${width}`)})`;
}

function named(part: string, names: readonly string[], length?: number): Pattern {
  return (moment, written, padded) => {
    const shown = names.map((name) => (length ? name.slice(0, length) : name.padEnd(padded ? LONGEST_NAME : 0)));
    const list = stringLiteral(inCaseOf(written, shown.join()));
    return expr`split_part(${list}, ',', cast(${fieldOf(part, moment)} as integer))`;
  };
}

function inCaseOf(written: string, text: string): string {
  return /^[a-z]/.test(written) ? text.toLowerCase() : /^.[A-Z]/.test(written) ? text.toUpperCase() : text;
}

const hour12 = digits(2, (moment) => expr`(${fieldOf('hour', moment)} + 11) % 12 + 1`);

const meridiem: Pattern = (moment, written) => {
  const [am, pm] = ['AM', 'PM'].map((text) => stringLiteral(inCaseOf(written, text))) as [Expr, Expr];
  return expr`case when ${fieldOf('hour', moment)} < 12 then ${am} else ${pm} end`;
};

/** PostgreSQL's patterns. One comes before any other that starts it. */
const PATTERNS: Readonly<Record<string, Pattern>> = {
  YYYY: digits(4, 'year'),
  YY: digits(2, (moment) => expr`${fieldOf('year', moment)} % 100`),
  IYYY: digits(4, 'isoyear'),
  IW: digits(2, 'week'),
  ID: digits(1, 'isodow'),
  Q: digits(1, 'quarter'),
  MONTH: named('month', MONTHS),
  MON: named('month', MONTHS, 3),
  MM: digits(2, 'month'),
  WW: digits(2, (moment) => expr`(cast(${fieldOf('doy', moment)} as integer) + 6) / 7`),
  DAY: named('isodow', DAYS),
  DY: named('isodow', DAYS, 3),
  DDD: digits(3, 'doy'),
  DD: digits(2, 'day'),
  D: digits(1, (moment) => expr`${fieldOf('dow', moment)} + 1`),
  HH24: digits(2, 'hour'),
  HH12: hour12,
  HH: hour12,
  MI: digits(2, 'minute'),
  SS: digits(2, (moment) => expr`floor(${fieldOf('second', moment)})`),
  MS: fraction(3),
  US: fraction(6),
  ...Object.fromEntries([1, 2, 3, 4, 5, 6].map((width) => [`FF${width}`, fraction(width)])),
  AM: meridiem,
  PM: meridiem,
};

/** `SSSS` is a pattern of its own, and `MMMM` is one in other databases. */
const PIECE = `"([^"\\\\]*)"|([^\\w"\\\\]+|_)|(FM)?(?!SSSS|MMM|IDDD)(${Object.keys(PATTERNS).join('|')})`;

/** `to_char` of a date or timestamp, with a quoted format. */
export const toChar: Shorthand = ([value, given, ...rest]) => {
  if (value && !given) return expr`cast(${value} as text)`;
  const format = quotedText(given);
  if (format === undefined || rest.length > 0) return undefined;
  const matches = [...format.matchAll(new RegExp(PIECE, 'giy'))];
  const isWhole = matches.map(([text]) => text).join('') === format;
  // PostgreSQL knows a number's pattern only in one letter case: `Yyyy` is not the year.
  const isKnown = (written: string): boolean => /^(?:[A-Z\d]+|[a-z\d]+|Mon|Month|Day|Dy)$/.test(written);
  const patterns = matches.flatMap((match) => match[4] ?? []);
  if (!isWhole || patterns.length === 0 || !patterns.every(isKnown)) return undefined;
  return matches
    .map(([, quoted, plain, unpadded, written]) =>
      written === undefined
        ? stringLiteral(quoted ?? plain!)
        : PATTERNS[written.toUpperCase()]!(asTimestamp(value!), written, !unpadded),
    )
    .reduce((text, piece) => call('||', [text, piece]));
};
