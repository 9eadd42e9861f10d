import * as arrow from 'apache-arrow';
import { textData } from '../../data/column-batch.js';
import type { DataType, Storage } from '../../data/data-type.js';
import { Decimal } from '../../data/decimal.js';
import { readValue } from '../../data/read-value.js';
import { MICROS_PER_DAY, Moment, type Unreadable, type Value } from '../../data/value.js';
import { ARROW_TYPES, utf8Data, validityOf } from './build-columns.js';

type Cells = readonly (string | null)[];

export interface TypedColumnBuilder {
  readonly type: arrow.DataType;
  readonly metadata?: Map<string, string>;
  /** Undefined if a cell can't be held exactly. */
  build(cells: Cells): arrow.Data | undefined;
}

const INTEGERS = { 8: new arrow.Int8(), 16: new arrow.Int16(), 32: new arrow.Int32(), 64: new arrow.Int64() };
const WIDEST_128 = 38;
const NANOS = /(?<=:\d\d\.\d{6})\d{1,3}/;

/** Builds a column from its values' standard spellings. `sample` shows whether its times need nanoseconds. */
export function typedColumnBuilder(
  type: DataType,
  storage: Storage | undefined,
  sample: Cells,
  timezone: string,
): TypedColumnBuilder {
  const read = (text: string, kind = type.kind): Value | Unreadable => readValue(text, { kind }, { timezone });
  switch (type.kind) {
    case 'boolean':
      return booleans(read);
    case 'float':
      return floats(read, storage === 'float32');
    case 'text':
      if (type.uuid) return UUIDS;
      return storage === 'binary' ? BINARIES : TEXTS;
    case 'integer':
      if (type.bits === undefined) return decimals(20, 0, read);
      return whole(INTEGERS[type.bits], type.bits, (text) => unitsOf(read(text, 'decimal'), 0));
    case 'decimal':
      return decimals(type.precision ?? WIDEST_128, type.scale ?? 0, read);
    case 'date':
      return whole(new arrow.DateDay(), 32, (text) => {
        const value = read(text);
        return value instanceof Moment ? value.micros / MICROS_PER_DAY : undefined;
      });
    case 'time':
    case 'timestamp':
    case 'instant': {
      const inNanos = sample.some((text) => text !== null && NANOS.test(text));
      const unit = inNanos ? arrow.TimeUnit.NANOSECOND : arrow.TimeUnit.MICROSECOND;
      const arrowType =
        type.kind === 'time'
          ? new arrow.Time(unit, 64)
          : new arrow.Timestamp(unit, type.kind === 'instant' ? 'UTC' : null);
      return whole(arrowType, 64, (text) => {
        const [value, nanos] = [read(text.replace(NANOS, '')), BigInt((NANOS.exec(text)?.[0] ?? '').padEnd(3, '0'))];
        if (!(value instanceof Moment) || (nanos > 0n && !inNanos)) return undefined;
        return inNanos ? value.micros * 1000n + nanos : value.micros;
      });
    }
    default:
      return TEXTS;
  }
}

const TEXTS: TypedColumnBuilder = { type: ARROW_TYPES.text, build: (cells) => utf8Data(textData(cells), cells.length) };

/** Its cells are in hex. */
const BINARIES: TypedColumnBuilder = {
  type: new arrow.Binary(),
  build(cells) {
    const valueOffsets = new Int32Array(cells.length + 1);
    for (const [row, hex] of cells.entries()) valueOffsets[row + 1] = valueOffsets[row]! + (hex?.length ?? 0) / 2;
    const data = Buffer.from(cells.join(''), 'hex');
    return arrow.makeData({ type: new arrow.Binary(), length: cells.length, valueOffsets, data, ...validityOf(cells) });
  },
};

const UUIDS: TypedColumnBuilder = {
  type: new arrow.FixedSizeBinary(16),
  metadata: new Map([
    ['ARROW:extension:name', 'arrow.uuid'],
    ['ARROW:extension:metadata', ''],
  ]),
  build(cells) {
    const digits = cells.map((text) => text?.replaceAll('-', '') ?? '0'.repeat(32));
    if (!digits.every((hex) => /^[0-9a-f]{32}$/.test(hex))) return undefined;
    return dataOf(UUIDS.type, cells, Buffer.from(digits.join(''), 'hex'));
  },
};

type Read = (text: string, kind?: DataType['kind']) => Value | Unreadable;

function unitsOf(value: Value | Unreadable, scale: number): bigint | undefined {
  const exact = typeof value === 'bigint' ? new Decimal(value, 0) : value;
  if (!(exact instanceof Decimal)) return undefined;
  const scaled = exact.withScale(scale);
  return scaled.withScale(exact.scale).units === exact.units ? scaled.units : undefined;
}

function decimals(precision: number, scale: number, read: Read): TypedColumnBuilder {
  const bits = precision > WIDEST_128 ? 256 : 128;
  return whole(new arrow.Decimal(scale, precision, bits), bits, (text) => unitsOf(read(text, 'decimal'), scale));
}

/** Any type that is stored as signed little-endian integers. */
function whole(type: arrow.DataType, bits: number, toUnits: (text: string) => bigint | undefined): TypedColumnBuilder {
  return {
    type,
    build(cells) {
      const bytes = new Uint8Array((cells.length * bits) / 8);
      const view = new DataView(bytes.buffer);
      for (const [row, text] of cells.entries()) {
        const units = text === null ? 0n : toUnits(text);
        if (units === undefined || BigInt.asIntN(bits, units) !== units) return undefined;
        const start = (row * bits) / 8;
        if (bits < 64) for (let at = 0; at < bits / 8; at++) bytes[start + at] = Number(units) >> (at * 8);
        else for (let at = 0; at < bits; at += 64) view.setBigInt64(start + at / 8, units >> BigInt(at), true);
      }
      return dataOf(type, cells, new type.ArrayType(bytes.buffer));
    },
  };
}

function floats(read: Read, isSingle: boolean): TypedColumnBuilder {
  const type = isSingle ? new arrow.Float32() : new arrow.Float64();
  return {
    type,
    build(cells) {
      const values = cells.map((text) => (text === null ? 0 : read(text)));
      if (!values.every((value) => typeof value === 'number')) return undefined;
      const stored = isSingle ? Float32Array.from(values) : Float64Array.from(values);
      return values.every((value, row) => Object.is(value, stored[row])) ? dataOf(type, cells, stored) : undefined;
    },
  };
}

function booleans(read: Read): TypedColumnBuilder {
  const type = new arrow.Bool();
  return {
    type,
    build(cells) {
      const values = cells.map((text) => text !== null && read(text));
      return values.every((value) => typeof value === 'boolean')
        ? dataOf(type, cells, arrow.util.packBools(values))
        : undefined;
    },
  };
}

function dataOf(type: arrow.DataType, cells: Cells, values: ArrayBufferView): arrow.Data {
  const { nullCount, nullBitmap } = validityOf(cells);
  return new arrow.Data(type, 0, cells.length, nullCount, [undefined, values, nullBitmap] as never);
}
