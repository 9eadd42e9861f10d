import { DataType, DateUnit, IntervalUnit, Precision } from 'apache-arrow';
import type { Spans } from '../../data/batch.js';
import { viewOf } from '../../wasm/arena.js';
import { binaryValues, fixedSpans, requireBytes, textValues, uuidValues } from '../columnar/byte-values.js';
import { type Integers, littleEndianIntegers } from '../columnar/integers.js';
import { decimalType, exactValues, floatValues, integerType } from '../columnar/number-values.js';
import { intervalValues, momentValues, UNITS } from '../columnar/time-values.js';
import { offsetSpans, type Values } from '../columnar/values.js';
import { type FieldData, isView, maskNulls } from './batch-body.js';

/** In the order of Arrow's `TimeUnit`. */
const TIME_UNITS = [UNITS.second, UNITS.milli, UNITS.micro, UNITS.nano];
const FLOAT_WIDTHS = { [Precision.HALF]: 2, [Precision.SINGLE]: 4, [Precision.DOUBLE]: 8 };

export function scalarValues(data: FieldData, timezone: string): Values {
  const { field, length } = data;
  const type: DataType = field.type;
  const bytes = data.buffers[1]!;
  const integers = (bits: number, signed = true): Integers => littleEndianIntegers(bytes(), bits / 8, signed, length);
  if (DataType.isInt(type)) {
    return exactValues(integerType(type.bitWidth, type.isSigned), integers(type.bitWidth, type.isSigned), 0);
  }
  if (DataType.isDecimal(type)) {
    return exactValues(decimalType(type.precision, type.scale), integers(type.bitWidth), type.scale);
  }
  if (DataType.isFloat(type)) return floatValues(bytes(), FLOAT_WIDTHS[type.precision], length);
  if (DataType.isDate(type)) {
    const inDays = type.unit === DateUnit.DAY;
    return momentValues('date', integers(inDays ? 32 : 64), inDays ? UNITS.day : UNITS.milli, timezone);
  }
  if (DataType.isTime(type)) return momentValues('time', integers(type.bitWidth), TIME_UNITS[type.unit]!, timezone);
  if (DataType.isTimestamp(type)) {
    return momentValues(type.timezone ? 'instant' : 'timestamp', integers(64), TIME_UNITS[type.unit]!, timezone);
  }
  if (DataType.isDuration(type)) {
    const [ticks, unit] = [integers(64), BigInt(TIME_UNITS[type.unit]!)];
    return intervalValues((index) => [0, 0, ticks.exact(index) * unit]);
  }
  if (DataType.isInterval(type)) return calendarIntervals(bytes(), type.unit, length);
  if (DataType.isFixedSizeBinary(type)) {
    const isUuid = field.metadata.get('ARROW:extension:name') === 'arrow.uuid';
    return (isUuid ? uuidValues : binaryValues)(fixedSpans(bytes(), type.byteWidth, length));
  }
  const isText = DataType.isUtf8(type) || DataType.isLargeUtf8(type) || DataType.isUtf8View(type);
  return (isText ? textValues : binaryValues)(isView(type) ? viewSpans(data) : variableSpans(data));
}

function calendarIntervals(bytes: Uint8Array, unit: IntervalUnit, length: number): Values {
  const width = 4 << unit;
  const view = viewOf(requireBytes(bytes, width * length));
  return intervalValues((index) => {
    const word = (offset: number): number => view.getInt32(index * width + offset, true);
    if (unit === IntervalUnit.YEAR_MONTH) return [word(0), 0, 0n];
    if (unit === IntervalUnit.DAY_TIME) return [0, word(0), BigInt(word(4)) * BigInt(UNITS.milli)];
    return [word(0), word(4), view.getBigInt64(index * width + 8, true)];
  });
}

/** Reads offsets, and checks that they never decrease or exceed `most`. */
export function readOffsets({ field: { type }, buffers, length }: FieldData, most: number): Int32Array {
  const offsets = new Int32Array(length + 1);
  if (length === 0) return offsets;
  const large = DataType.isLargeUtf8(type) || DataType.isLargeBinary(type) || DataType.isLargeList(type);
  const view = viewOf(buffers[1]!());
  for (let index = 0, last = 0; index <= length; index++) {
    const offset = view.getInt32(index * (large ? 8 : 4), true);
    if (offset < last || offset > most) throw new Error('an offset is out of range');
    offsets[index] = last = offset;
  }
  return offsets;
}

function variableSpans(data: FieldData): Spans {
  const bytes = data.buffers[2]!();
  return offsetSpans(bytes, readOffsets(data, bytes.length));
}

const VIEW_BYTES = 16;
const LONGEST_INLINE = 12;

/** A short value lies in its view, and a longer one in any of several buffers. Spans need them all in one. */
function viewSpans(data: FieldData): Spans {
  const { buffers, length } = data;
  const picks = maskNulls(new Int32Array(length), data);
  const parts = buffers.slice(1).map((load) => load());
  const bases = [0];
  for (const part of parts) bases.push(bases.at(-1)! + part.length);
  const views = viewOf(requireBytes(parts[0]!, length * VIEW_BYTES));
  const [starts, ends] = [new Int32Array(length), new Int32Array(length)];
  for (let index = 0, at = 0; index < length; index++, at += VIEW_BYTES) {
    if (picks[index]! < 0) continue;
    const size = views.getInt32(at, true);
    const inline = size <= LONGEST_INLINE;
    const start = inline ? at + 4 : bases[views.getInt32(at + 8, true) + 1]! + views.getInt32(at + 12, true);
    if (!(size >= 0 && start >= 0 && start + size <= bases.at(-1)!)) throw new Error('a view is out of range');
    starts[index] = start;
    ends[index] = start + size;
  }
  return { bytes: Buffer.concat(parts), starts, ends };
}
