import { DECIMAL, FLOAT } from '../../data/data-type.js';
import { readMoment, readTime } from '../../data/parse/moment.js';
import { standardNumeral } from '../../data/parse/numeral.js';
import { trimSpaces } from '../../data/parse/text.js';
import { readValue } from '../../data/read-value.js';
import { type ParseOptions, Unreadable } from '../../data/value.js';

/**
 * The narrowest kind of value that a cell's text can be parsed as. A `code` is digits that a number would alter, such
 * as `007`.
 */
export type ValueKind =
  | 'boolean'
  | 'integer'
  | 'bigint'
  | 'decimal'
  | 'float'
  | 'date'
  | 'timestamp'
  | 'instant'
  | 'time'
  | 'uuid'
  | 'code'
  | 'text';

/** One digit short of what 32 bits hold, so that a column has room to grow. */
const INTEGER_DIGITS = 8;
const BIGINT_DIGITS = 18;
const LONGEST_NUMBER = 100;
const PLAIN_NUMBER = /^-?(?:0|[1-9]\d*)(?:\.\d+)?$/;
const CODE = /^(?:\+\d+$|[+-]?0\d)/;
const NOT_FINITE = /^(?:NaN|-?Infinity)$/;
const UUID = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i;
const YEAR_LAST = /^\d\d?([-/])\d\d?\1\d{4}/;

export function kindOf(cell: string, parseOptions: ParseOptions): ValueKind {
  const text = trimSpaces(cell);
  const numeral = standardNumeral(text, parseOptions);
  if (numeral !== undefined) {
    const isDay = parseOptions.dateFormat !== undefined && /^\d{8}/.test(text) && !text.includes('-');
    return (isDay ? momentKind(text, parseOptions, parseOptions.dateFormat) : undefined) ?? numberKind(numeral);
  }
  if (/^(?:true|false)$/i.test(text)) return 'boolean';
  if (NOT_FINITE.test(text)) return 'float';
  if (!/\d/.test(text)) return 'text';
  if (UUID.test(cell)) return 'uuid';
  const moment = momentKind(text, parseOptions, parseOptions.dateFormat);
  return moment ?? (/^\d\d:\d\d/.test(text) && !(readTime(text) instanceof Unreadable) ? 'time' : 'text');
}

function numberKind(numeral: string): ValueKind {
  if (numeral.length > LONGEST_NUMBER) return 'code';
  if (!PLAIN_NUMBER.test(numeral)) {
    // `12E4` is likelier a part number than 120000.
    if (CODE.test(numeral) || !/[.+-]/.test(numeral)) return 'code';
    const isRead = [DECIMAL, FLOAT].every(
      (type) => !(readValue(numeral, type, { timezone: 'UTC' }) instanceof Unreadable),
    );
    return isRead ? 'decimal' : 'code';
  }
  if (numeral.includes('.')) return 'decimal';
  const digits = numeral.length - Number(numeral.startsWith('-'));
  return digits <= INTEGER_DIGITS ? 'integer' : digits <= BIGINT_DIGITS ? 'bigint' : 'decimal';
}

export function momentKind(
  text: string,
  parseOptions: ParseOptions,
  dateFormat: string | undefined,
): ValueKind | undefined {
  const moment = readMoment(trimSpaces(text), { ...parseOptions, dateFormat });
  return moment instanceof Unreadable ? undefined : moment.kind;
}

/** The two formats in which a cell such as `01/02/2025` could be written. */
export function dateOrdersOf(cell: string): string[] | undefined {
  const separator = YEAR_LAST.exec(trimSpaces(cell))?.[1];
  return separator === undefined
    ? undefined
    : ['dd/MM/yyyy', 'MM/dd/yyyy'].map((each) => each.replaceAll('/', separator));
}
