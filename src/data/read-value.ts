import type { DataType } from './data-type.js';
import { readInterval } from './parse/interval.js';
import { readMoment, readTime } from './parse/moment.js';
import { decimalOf, readDecimal, readFloat, readInteger } from './parse/number.js';
import { standardNumeral } from './parse/numeral.js';
import { notA, trimSpaces } from './parse/text.js';
import { type ParseOptions, Unreadable, type Value } from './value.js';

const BOOLEANS = new Map([
  ...['true', 't', 'yes', 'y', 'on', '1'].map((word) => [word, true] as const),
  ...['false', 'f', 'no', 'n', 'off', '0'].map((word) => [word, false] as const),
]);

const UUID = /^([\da-f]{8})(-?)([\da-f]{4})\2([\da-f]{4})\2([\da-f]{4})\2([\da-f]{12})$/;

/** Parses a cell's text as an exact value of the type. Throws if `dateFormat` or `timezone` is not valid. */
export function readValue(text: string, type: DataType, parseOptions: ParseOptions): Value | Unreadable {
  if (type.kind === 'untyped') return text;
  if (type.kind === 'text') return type.uuid ? readUuid(text) : readText(text, type.maxLength);
  const trimmed = trimSpaces(text);
  switch (type.kind) {
    case 'boolean':
      return BOOLEANS.get(trimmed.toLowerCase()) ?? notA('a boolean', trimmed);
    case 'integer':
      return readInteger(trimmed, parseOptions, type);
    case 'decimal':
      return readDecimal(trimmed, parseOptions, type);
    case 'float':
      return readFloat(trimmed, parseOptions);
    case 'time':
      return readTime(trimmed);
    case 'interval':
      return readInterval(trimmed);
    default:
      return readMoment(trimmed, parseOptions, type.kind);
  }
}

/** Parses untyped text as a number, date, timestamp or boolean if it is one, and otherwise returns the text. */
export function inferValue(text: string, parseOptions: ParseOptions): Value {
  const value = inferTrimmed(trimSpaces(text), parseOptions);
  return value === undefined || value instanceof Unreadable ? text : value;
}

function inferTrimmed(text: string, parseOptions: ParseOptions): Value | Unreadable | undefined {
  const numeral = standardNumeral(text, parseOptions);
  if (numeral !== undefined) return /[.eE]/.test(numeral) ? decimalOf(numeral) : BigInt(numeral);
  if (/\d/.test(text)) return readMoment(text, parseOptions);
  // Only the forms that programs write, since `Nan` is a name and `no` is a country.
  if (/^(?:NaN|nan|[+-]?(?:Infinity|[Ii]nf))$/.test(text)) return readFloat(text, parseOptions);
  return /^(?:true|false)$/i.test(text) ? BOOLEANS.get(text.toLowerCase()) : undefined;
}

function readText(text: string, maxLength: number | undefined): string | Unreadable {
  if (maxLength === undefined || text.length <= maxLength) return text;
  // A code point takes at most two code units.
  const fits = text.length <= 2 * maxLength && [...text].length <= maxLength;
  return fits ? text : new Unreadable(`is longer than ${maxLength} character${maxLength === 1 ? '' : 's'}`);
}

function readUuid(text: string): string | Unreadable {
  const match = UUID.exec(text.toLowerCase().replace(/^\{(.*)\}$/, '$1'));
  if (match === null) return notA('a UUID', text, text === trimSpaces(text) ? undefined : 'it has surrounding spaces');
  return match[2] ? match[0] : [match[1], ...match.slice(3)].join('-');
}
