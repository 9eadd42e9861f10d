import { type DataType, fitsInteger } from '../../data/data-type.js';
import { Decimal, powerOfTen } from '../../data/decimal.js';
import { formatValue } from '../../data/format-value.js';
import { inferValue, readValue } from '../../data/read-value.js';
import { describeType } from '../../data/type-names.js';
import { Moment, type ParseOptions, Unreadable, type Value } from '../../data/value.js';
import { RowFault } from '../tree.js';
import { type NonNullValue, quoted } from './comparing.js';
import { convertMoment } from './moments.js';
import { finite, floatToDecimal, magnitude, type Numeric, roundHalfEven, toDecimal, toFloat } from './numbers.js';

/** Converts as PostgreSQL's CAST does. The binder has checked that the two types allow it. */
export function castValue(value: Value, to: DataType, parseOptions: ParseOptions): Value {
  if (value === null) return null;
  if (to.kind === 'untyped' || (to.kind === 'text' && !to.uuid)) {
    const text = typeof value === 'string' ? value : formatValue(value, parseOptions.timezone)!;
    return to.kind === 'text' && to.maxLength !== undefined ? [...text].slice(0, to.maxLength).join('') : text;
  }
  if (typeof value === 'string') return readText(value, to, parseOptions);
  switch (to.kind) {
    case 'boolean':
      return typeof value === 'boolean' ? value : value !== 0n;
    case 'integer':
      return toInteger(value as Numeric | boolean, to);
    case 'decimal':
      return toScaled(value as Numeric, to);
    case 'float':
      return toFloat(value as Numeric);
    case 'text':
    case 'interval':
      return value;
    default:
      return convertMoment(value as Moment, to.kind, parseOptions.timezone);
  }
}

function readText(text: string, to: DataType, parseOptions: ParseOptions): Value {
  const value = readValue(text, to, parseOptions);
  if (!(value instanceof Unreadable)) return value;
  if (to.kind === 'date' || to.kind === 'time' || to.kind === 'timestamp' || to.kind === 'instant') {
    // A cast, unlike a declared column, takes the date out of a timestamp.
    const inferred = inferValue(text, parseOptions);
    if (inferred instanceof Moment && inferred.kind !== 'time' && (to.kind !== 'time' || inferred.kind !== 'date')) {
      return convertMoment(inferred, to.kind, parseOptions.timezone);
    }
  }
  throw new RowFault(`${quoted(text)} ${value.reason}`);
}

function toInteger(value: Numeric | boolean, to: DataType & { kind: 'integer' }): NonNullValue {
  const integer =
    value instanceof Decimal
      ? value.withScale(0).units
      : BigInt(typeof value === 'number' ? roundHalfEven(finite(value)) : value);
  if (!fitsInteger(integer, to)) throw outOfRange(integer, to);
  return integer;
}

function toScaled(value: Numeric, to: DataType & { kind: 'decimal' }): NonNullValue {
  const exact = typeof value === 'number' ? floatToDecimal(value) : toDecimal(value);
  const scaled = exact.withScale(to.scale ?? exact.scale);
  if (to.precision !== undefined && magnitude(scaled.units) >= powerOfTen(to.precision)) throw outOfRange(exact, to);
  return scaled;
}

function outOfRange(value: bigint | Decimal, to: DataType): RowFault {
  return new RowFault(`${quoted(String(value))} is out of range for ${describeType(to)}`);
}
