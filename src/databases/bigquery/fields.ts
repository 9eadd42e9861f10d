import { BIGINT, BOOLEAN, type DataType, DECIMAL, FLOAT, type NamedType, TEXT } from '../../data/data-type.js';
import { formatValue } from '../../data/format-value.js';
import { Interval, Moment } from '../../data/value.js';
import { bytesText } from '../bytes-text.js';

/** A column, as the API describes it. */
export interface Field {
  readonly name: string;
  readonly type: string;
  readonly mode?: 'NULLABLE' | 'REQUIRED' | 'REPEATED';
  readonly fields?: readonly Field[];
  readonly maxLength?: string;
  readonly precision?: string;
  readonly scale?: string;
  readonly defaultValueExpression?: string;
}

export interface ApiRow {
  readonly f: readonly Cell[];
}

/** Every scalar is text, so no digit is lost on the way. */
interface Cell {
  readonly v: string | null | ApiRow | readonly Cell[];
}

/** The API still has the names of legacy SQL. */
const SQL_NAMES: Readonly<Record<string, string>> = {
  INTEGER: 'INT64',
  FLOAT: 'FLOAT64',
  BOOLEAN: 'BOOL',
  RECORD: 'STRUCT',
};

const TYPES: Readonly<Record<string, DataType>> = {
  STRING: TEXT,
  BYTES: { kind: 'text', holds: 'binary' },
  BOOL: BOOLEAN,
  INT64: BIGINT,
  NUMERIC: DECIMAL,
  BIGNUMERIC: DECIMAL,
  FLOAT64: FLOAT,
  DATE: { kind: 'date' },
  TIME: { kind: 'time' },
  DATETIME: { kind: 'timestamp' },
  TIMESTAMP: { kind: 'instant' },
  INTERVAL: { kind: 'interval' },
};

const INTERVAL = /^(-?)(\d+)-(\d+) (-?\d+) (-?)(\d+):(\d+):(\d+)(?:\.(\d+))?$/;

export function sqlTypeOf({ type, mode }: Field): string {
  const name = SQL_NAMES[type] ?? type;
  return mode === 'REPEATED' ? `ARRAY<${name}>` : name;
}

export function columnOf(field: Field): NamedType {
  const { name, mode, fields, maxLength, precision, scale = '0' } = field;
  const type = TYPES[sqlTypeOf(field)];
  if (type === DECIMAL && precision)
    return { name, type: { kind: 'decimal', precision: Number(precision), scale: Number(scale) } };
  if (type === TEXT && maxLength) return { name, type: { kind: 'text', maxLength: Number(maxLength) } };
  const inside = fields && mode !== 'REPEATED' ? { fields: fields.map(columnOf) } : {};
  return { name, type: type ?? { kind: 'text', holds: 'nested', ...inside } };
}

/** A cell as `formatValue` gives it. An array or a struct is compact JSON. */
export function cellText(field: Field, { v: value }: Cell, timezone: string): string | null {
  if (value === null) return null;
  if (typeof value === 'string') return scalarText(sqlTypeOf(field), value, timezone);
  if (!('f' in value)) return `[${value.map((item) => cellJson({ ...field, mode: 'NULLABLE' }, item, timezone))}]`;
  const members = field.fields!.map(
    (each, at) => `${JSON.stringify(each.name)}:${cellJson(each, value.f[at]!, timezone)}`,
  );
  return `{${members}}`;
}

function cellJson(field: Field, cell: Cell, timezone: string): string {
  const text = cellText(field, cell, timezone);
  const isBare = /^(?:BOOL|INT64|FLOAT64|(?:BIG)?NUMERIC|JSON|STRUCT|ARRAY<.*)$/.test(sqlTypeOf(field));
  return text !== null && isBare && !/^(?:NaN|-?Infinity)$/.test(text) ? text : JSON.stringify(text);
}

function scalarText(type: string, text: string, timezone: string): string | null {
  switch (type) {
    case 'FLOAT64':
      return `${Number(text)}`;
    case 'TIMESTAMP':
      return formatValue(new Moment('instant', BigInt(text)), timezone);
    case 'TIME':
    case 'DATETIME':
      return text.replace('T', ' ').replace(/\.\d+$/, (fraction) => fraction.replace(/\.?0*$/, ''));
    case 'INTERVAL':
      return formatValue(intervalOf(text), timezone);
    case 'BYTES':
      return bytesText(Buffer.from(text, 'base64'));
    default:
      return text;
  }
}

/** From `-1-2 3 -4:5:6.789`, in which the years and months share one sign, and the clock's fields another. */
function intervalOf(text: string): Interval {
  const [, sign, years, months, days, clockSign, hours, minutes, seconds, fraction = ''] = INTERVAL.exec(text)!;
  const clock = (Number(hours) * 60 + Number(minutes)) * 60 + Number(seconds);
  const micros = BigInt(`${clockSign}${clock}${fraction.padEnd(6, '0').slice(0, 6)}`);
  return new Interval(Number(`${sign}${Number(years) * 12 + Number(months)}`), Number(days), micros);
}
