import { BOOLEAN, type DataType, DECIMAL, FLOAT, TEXT } from '../data/data-type.js';
import { formatValue } from '../data/format-value.js';
import { readValue } from '../data/read-value.js';
import { Unreadable } from '../data/value.js';

const NUMERIC = 1700;
const BY_OID: Readonly<Record<number, DataType>> = {
  16: BOOLEAN,
  20: { kind: 'integer', bits: 64 },
  21: { kind: 'integer', bits: 16 },
  23: { kind: 'integer', bits: 32 },
  700: FLOAT,
  701: FLOAT,
  1082: { kind: 'date' },
  1083: { kind: 'time' },
  1114: { kind: 'timestamp' },
  1184: { kind: 'instant' },
  1186: { kind: 'interval' },
  2950: { kind: 'text', uuid: true },
};

/** What has no counterpart here, such as an array, is PostgreSQL's own text. */
export function postgresType(oid: number, modifier: number): DataType {
  if (oid !== NUMERIC) return BY_OID[oid] ?? TEXT;
  const precision = (modifier - 4) >> 16;
  const scale = (modifier - 4) & 0xffff;
  // Since PostgreSQL 15 a scale may be negative, or above the precision.
  return modifier < 0 || scale > precision ? DECIMAL : { kind: 'decimal', precision, scale };
}

/** From the server's text to the standard spelling. What can't be a value here, such as `infinity`, stays as it is. */
export function respeller(type: DataType, timezone: string): (text: string) => string | null {
  switch (type.kind) {
    case 'text':
    case 'integer':
    case 'decimal':
      return (text) => text;
    case 'boolean':
      return (text) => String(text === 't');
    case 'float':
      return (text) => formatValue(Number(text), timezone);
    default:
      return (text) => {
        const value = readValue(text, type, { timezone });
        return value instanceof Unreadable ? text : formatValue(value, timezone);
      };
  }
}
