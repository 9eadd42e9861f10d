import type { CompiledSchema } from '../../../config/json-schema/compiled-schema.js';
import { type ExactNumbers, parseJson, standsForItself } from '../../../config/json-schema/exact-numbers.js';
import { withDeclaredNames } from '../../../data/aliases.js';
import type { Batch } from '../../../data/batch.js';
import { matchColumn } from '../../../data/column-names.js';
import { BOOLEAN } from '../../../data/data-type.js';
import { standardNumeral } from '../../../data/parse/numeral.js';
import { trimSpaces } from '../../../data/parse/text.js';
import { readValue } from '../../../data/read-value.js';
import { aliasesOf } from '../../../rules/aliases.js';
import type { Records } from '../../records/records.js';
import type { TypedColumn } from '../../records/typed-column.js';
import { cellTypes, propertyNames } from './cell-types.js';

/** A column of a table with a header, as a property of its records. */
export interface Field {
  readonly column: string;
  readonly property: string;
  readonly types: ReadonlySet<string>;
}

export const JSON_NUMBER = /^-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?$/;
const decoder = new TextDecoder();

export function fieldsOf({ bundle }: CompiledSchema, header: readonly string[]): Field[] {
  const names = propertyNames(bundle);
  return header.map((column) => {
    const meant = names[matchColumn(column, names)[0] ?? -1];
    // Two columns must never become one property.
    const places = meant === undefined ? [] : matchColumn(meant, header);
    const property = places.length === 1 && header[places[0]!] !== meant ? meant! : column;
    return { column, property, types: cellTypes(bundle, property) };
  });
}

/** Whether the batch's records are JSON documents. Otherwise they are rows of cells, parsed by the schema's types. */
export function holdsDocuments({ document, isColumnar }: Batch): boolean {
  return document !== undefined && !isColumnar;
}

/** Gives each record of the batch as the JSON value that the schema judges. */
export function documentReader(
  records: Records,
  fields: readonly Field[],
  numbers: ExactNumbers,
): (row: number) => unknown {
  const { batch } = records;
  if (batch.document && batch.raw) {
    const aliases = aliasesOf(records.layout.plan.table);
    return (row) => {
      const text = decoder.decode(batch.raw!(row));
      const own = parseExactly(text.slice(text.indexOf('{')), numbers);
      const document = withDeclaredNames(own, aliases) as Record<string, unknown>;
      // For JSON text, these are the partition columns.
      for (const { column, property, types } of fields) {
        if (Object.hasOwn(document, property) && document[property] !== null) continue;
        const value = readCell(records.column(column), row, types, numbers);
        if (value !== null || types.has('null')) setOwn(document, property, value);
      }
      return document;
    };
  }
  if (holdsDocuments(batch)) return (row) => asJson(batch.document!(row), numbers);
  const columns = fields.map(({ column }) => records.column(column));
  return (row) => {
    const document: Record<string, unknown> = {};
    for (let place = 0; place < fields.length; place++) {
      const { property, types } = fields[place]!;
      const value = readCell(columns[place]!, row, types, numbers);
      if (value !== null || types.has('null')) setOwn(document, property, value);
    }
    return document;
  };
}

function setOwn(object: Record<string, unknown>, key: string, value: unknown): void {
  if (key === '__proto__') Object.defineProperty(object, key, { value, enumerable: true });
  else object[key] = value;
}

export function parseExactly(text: string, numbers: ExactNumbers): unknown {
  // JSON has no NaN, but a huge exponent parses as an infinity, which Ajv also refuses as a number.
  return parseJson(text, (numeral) => String(numbers.toDouble(numeral)).replace('NaN', '1e999'));
}

/** Text that parses as none of the types stays a string, so that the `type` keyword refuses it. */
export function readCell(column: TypedColumn, row: number, types: ReadonlySet<string>, numbers: ExactNumbers): unknown {
  const text = column.text(row);
  if (text === null) return null;
  const literal = column.source.isJsonLiteral?.(row) === true;
  if (literal && /^[[{]/.test(text)) return withoutNullFields(parseExactly(text, numbers));
  const guessed = literal && types.size === 0;
  const strict = guessed || types.has('string');
  if (guessed || types.has('number')) {
    const numeral = strict
      ? JSON_NUMBER.exec(text)?.[0]
      : standardNumeral(trimSpaces(text), literal ? {} : column.layout.parseOptions);
    if (numeral !== undefined) return numbers.toDouble(numeral);
  }
  if (guessed || types.has('boolean')) {
    const value =
      strict && text !== 'true' && text !== 'false' ? text : readValue(text, BOOLEAN, column.layout.parseOptions);
    if (typeof value === 'boolean') return value;
  }
  const nested = (types.has('array') && text.startsWith('[')) || (types.has('object') && text.startsWith('{'));
  if (!nested && !guessed) return text;
  try {
    JSON.parse(text);
  } catch {
    return text;
  }
  return parseExactly(text, numbers);
}

/** A struct can't leave a field out, so NULL stands for that. */
export function withoutNullFields(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutNullFields);
  if (typeof value !== 'object' || value === null) return value;
  const present = Object.entries(value).filter(([, member]) => member !== null);
  return Object.fromEntries(present.map(([key, member]) => [key, withoutNullFields(member)]));
}

/** A copy of the caller's value as JSON would hold it, but with bigints, sets and maps. */
export function asJson(given: unknown, numbers: ExactNumbers): unknown {
  if (typeof given === 'number' && standsForItself(given)) return given;
  if (typeof given === 'number' || typeof given === 'bigint') return numbers.toDouble(String(given));
  if (typeof given !== 'object' || given === null) return given ?? null;
  if (given instanceof Date) return given.toJSON() ?? String(given);
  if ('toJSON' in given && typeof given.toJSON === 'function') return asJson(given.toJSON(), numbers);
  if (Array.isArray(given) || given instanceof Set) return Array.from(given, (item) => asJson(item, numbers));
  const object: Record<string, unknown> = {};
  for (const key of given instanceof Map ? given.keys() : Object.keys(given)) {
    const value = given instanceof Map ? given.get(key) : (given as typeof object)[key];
    if (value !== undefined && typeof value !== 'function') setOwn(object, String(key), asJson(value, numbers));
  }
  return object;
}
