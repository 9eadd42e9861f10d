import type { DataType } from './data-type.js';
import { notA } from './spelling/hint.js';
import { standardNumeral } from './spelling/numeral.js';
import { readInterval } from './spelling/read-interval.js';
import { readMoment, readTime } from './spelling/read-moment.js';
import { decimalOf, readDecimal, readFloat, readInteger } from './spelling/read-number.js';
import { trimSpaces } from './spelling/trim-spaces.js';
import { type Spelling, Unreadable, type Value } from './value.js';

const BOOLEANS = new Map([
  ...['true', 't', 'yes', 'y', 'on', '1'].map((word) => [word, true] as const),
  ...['false', 'f', 'no', 'n', 'off', '0'].map((word) => [word, false] as const),
]);

const UUID = /^([\da-f]{8})(-?)([\da-f]{4})\2([\da-f]{4})\2([\da-f]{4})\2([\da-f]{12})$/;

/** The exact value that a cell's text has in a type. A `dateFormat` or `timezone` that is no such thing throws. */
export function readValue(text: string, type: DataType, spelling: Spelling): Value | Unreadable {
  if (type.kind === 'untyped') return text;
  if (type.kind === 'text') return type.uuid ? readUuid(text) : readText(text, type.maxLength);
  const trimmed = trimSpaces(text);
  switch (type.kind) {
    case 'boolean':
      return BOOLEANS.get(trimmed.toLowerCase()) ?? notA('a boolean', trimmed);
    case 'integer':
      return readInteger(trimmed, spelling, type);
    case 'decimal':
      return readDecimal(trimmed, spelling, type);
    case 'float':
      return readFloat(trimmed, spelling);
    case 'time':
      return readTime(trimmed);
    case 'interval':
      return readInterval(trimmed);
    default:
      return readMoment(trimmed, spelling, type.kind);
  }
}

/** A number, date, timestamp or boolean if the text spells one, and otherwise the text. */
export function readSpelled(text: string, spelling: Spelling): Value {
  const value = spelledValue(trimSpaces(text), spelling);
  return value === undefined || value instanceof Unreadable ? text : value;
}

function spelledValue(text: string, spelling: Spelling): Value | Unreadable | undefined {
  const numeral = standardNumeral(text, spelling);
  if (numeral !== undefined) return /[.eE]/.test(numeral) ? decimalOf(numeral) : BigInt(numeral);
  if (/\d/.test(text)) return readMoment(text, spelling);
  // Only the spellings that programs write: `Nan` is a name, and `no` a country.
  if (/^(?:NaN|nan|[+-]?(?:Infinity|[Ii]nf))$/.test(text)) return readFloat(text, spelling);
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
