import type { SchemaElement } from 'hyparquet';
import { viewOf } from '../../wasm/arena.js';
import { binaryValues, requireBytes, textValues, uuidValues } from '../columnar/byte-values.js';
import {
  bigEndianIntegers,
  type Integers,
  julianNanos,
  littleEndianIntegers,
  variableIntegers,
} from '../columnar/integers.js';
import { decimalType, exactValues, FALSE_AND_TRUE, floatValues, integerType } from '../columnar/number-values.js';
import { intervalValues, momentValues, UNITS } from '../columnar/time-values.js';
import type { Values } from '../columnar/values.js';
import { type Stored, widthOf } from './stored-values.js';

const TIME_UNITS: Readonly<Record<string, number>> = { MILLIS: UNITS.milli, MICROS: UNITS.micro, NANOS: UNITS.nano };

/** What stored values mean, by the column's logical type or else its older converted type. */
export function logicalValues(stored: Stored, element: SchemaElement, timezone: string): Values {
  const { type, logical_type: logical, converted_type: converted = '' } = element;
  const { bytes, count } = stored;
  const width = widthOf(element);
  const is = (name: string): boolean => logical?.type === name || converted === name;
  const isInteger = type === 'INT32' || type === 'INT64';
  if (is('DECIMAL')) {
    const { precision = 38, scale = 0 } = logical?.type === 'DECIMAL' ? logical : element;
    const decimals = (units: Integers): Values => exactValues(decimalType(precision, scale), units, scale);
    if (type === 'BYTE_ARRAY') return decimals(variableIntegers(stored.spans()));
    return decimals(
      isInteger ? littleEndianIntegers(bytes, width, true, count) : bigEndianIntegers(bytes, width, count),
    );
  }
  if (isInteger) return integerValues(stored, element, timezone);
  if (type === 'BOOLEAN') return FALSE_AND_TRUE;
  if (type === 'INT96')
    return { ...momentValues('timestamp', julianNanos(bytes, count), UNITS.nano, timezone), storage: 'int96' };
  if (type === 'FLOAT' || type === 'DOUBLE' || is('FLOAT16')) return floatValues(bytes, width, count);
  if (is('UUID')) return uuidValues(stored.spans());
  if (is('INTERVAL')) {
    const view = viewOf(requireBytes(bytes, count * 12));
    const word = (index: number, place: number): number => view.getUint32(index * 12 + place * 4, true);
    return intervalValues((index) => [word(index, 0), word(index, 1), BigInt(word(index, 2)) * BigInt(UNITS.milli)]);
  }
  return (['STRING', 'UTF8', 'ENUM', 'JSON'].some(is) ? textValues : binaryValues)(stored.spans());
}

function integerValues({ bytes, count }: Stored, element: SchemaElement, timezone: string): Values {
  const { logical_type: logical, converted_type: converted = '' } = element;
  const width = widthOf(element);
  const [family = '', detail = ''] = converted.split('_');
  const signed = logical?.type === 'INTEGER' ? logical.isSigned : family !== 'UINT';
  const integers = littleEndianIntegers(bytes, width, signed, count);
  const meaning = logical?.type ?? family;
  if (meaning === 'DATE') return momentValues('date', integers, UNITS.day, timezone);
  if (meaning === 'TIME' || meaning === 'TIMESTAMP') {
    const { unit, isAdjustedToUTC } = logical && 'unit' in logical ? logical : { unit: detail, isAdjustedToUTC: true };
    const kind = meaning === 'TIME' ? 'time' : isAdjustedToUTC ? 'instant' : 'timestamp';
    return momentValues(kind, integers, TIME_UNITS[unit]!, timezone);
  }
  const bits = logical?.type === 'INTEGER' ? logical.bitWidth : Number(detail) || width * 8;
  return exactValues(integerType(bits, signed), integers, 0);
}
