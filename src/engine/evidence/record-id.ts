import { createHmac } from 'node:crypto';
import { recordIdJson, recordIdText } from '../../data/format-value.js';
import { Unreadable } from '../../data/value.js';
import { HASH_DIGITS } from '../../rules/masking.js';
import type { TablePlan } from '../checks/check.js';
import type { Records } from '../records/records.js';
import type { TypedColumn } from '../records/typed-column.js';

const ZERO = 0x30;
const SURE_DIGITS = { 8: 2, 16: 4, 32: 9, 64: 18 };

/** Gives a record's RECORD_ID. */
export function recordIdReader({ table, scope, maskKey }: TablePlan): (records: Records, row: number) => string | null {
  const { primaryKey } = table;
  const { timezone } = scope.clock;

  const asText = (column: TypedColumn, row: number): string | null => {
    const plain = plainInteger(column, row);
    if (plain !== undefined) return plain;
    const value = column.value(row);
    if (value === null) return null;
    const text = value instanceof Unreadable ? column.text(row) : recordIdText(value, timezone);
    return column.layout.masked ? keyedHash(text ?? '', maskKey) : text;
  };

  const asJson = (column: TypedColumn, row: number): string => {
    const plain = plainInteger(column, row);
    if (plain !== undefined) return plain;
    const value = column.value(row);
    if (value instanceof Unreadable || column.layout.masked) return JSON.stringify(asText(column, row));
    const literal =
      typeof value === 'string' && column.layout.type.kind === 'untyped' && column.source.isJsonLiteral?.(row);
    return literal ? value : recordIdJson(value, timezone);
  };

  if (primaryKey.length === 0) return () => null;
  if (primaryKey.length === 1) return (records, row) => asText(records.column(primaryKey[0]!), row);
  const labels = primaryKey.map((name, place) => `${place === 0 ? '{' : ','}${JSON.stringify(name)}:`);
  return (records, row) => {
    let json = '';
    for (let place = 0; place < labels.length; place++) {
      json += labels[place] + asJson(records.column(primaryKey[place]!), row);
    }
    return `${json}}`;
  };
}

/** The text of an integer that is in its standard spelling and surely in range, which spares making its value. */
function plainInteger(column: TypedColumn, row: number): string | undefined {
  const { type, masked } = column.layout;
  const text = type.kind === 'integer' && !masked ? column.text(row) : null;
  if (type.kind !== 'integer' || !text || text.length > SURE_DIGITS[type.bits ?? 64]) return undefined;
  for (let place = 0; place < text.length; place++) {
    const digit = text.charCodeAt(place) - ZERO;
    if (digit < (place === 0 ? 1 : 0) || digit > 9) return undefined;
  }
  return text;
}

export function keyedHash(text: string, key: string): string {
  return createHmac('sha256', key).update(text).digest('hex').slice(0, HASH_DIGITS);
}
