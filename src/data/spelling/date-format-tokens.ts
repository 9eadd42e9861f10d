import { RowgateError } from '../errors.js';

export type DateToken = { readonly field: string } | { readonly literal: string };

/** Each field in strftime's spelling, in Java's and Spark's, and in PostgreSQL's. */
const SPELLINGS = {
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
  Object.entries(SPELLINGS).flatMap(([field, names]) => names.split(' ').map((name) => [name, field] as const)),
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
      throw new RowgateError(`The date format '${format}' has an unknown part '${piece}'. Write it like dd/MM/yyyy.`);
    }
    return { literal: piece === '%%' ? '%' : piece.replace(/^(['"])(.*)\1$/s, '$2') };
  });
}

function strftimePieces(format: string): string[] {
  const shorthands: Record<string, string> = { '%F': '%Y-%m-%d', '%T': '%H:%M:%S', '%R': '%H:%M', '%D': '%m/%d/%y' };
  const expanded = format.replace(/%-?(.)/gs, (_, letter) => shorthands[`%${letter}`] ?? `%${letter}`);
  return expanded.match(/%:z|%.|./gs) ?? [];
}

/** People write `dd/mm/yyyy` and `HH:MM:SS`, so the place decides between month and minute, second and fraction. */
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
