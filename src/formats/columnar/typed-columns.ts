import { textData } from '../../data/column-batch.js';
import type { DataType, Storage } from '../../data/data-type.js';
import { Decimal, powerOfTen } from '../../data/decimal.js';
import {
  isNested,
  type PackedColumn,
  type PackedType,
  type PackedValues,
  type StoredType,
} from '../../data/packed-column.js';
import { readValue } from '../../data/read-value.js';
import { isInfinite, Moment, type Unreadable, type Value } from '../../data/value.js';
import { binaryValues, bufferOf, fixedSpans, textValues, uuidValues } from './byte-values.js';
import { littleEndianIntegers } from './integers.js';
import { exactValues, FALSE_AND_TRUE, floatValues, precisionOf } from './number-values.js';
import { joinValues, packBigInts } from './pack-values.js';
import { infiniteTicks, momentValues, UNITS } from './time-values.js';
import { offsetSpans, type Vector } from './values.js';

type Cells = readonly (string | null)[];

const NANOS = /(?<=:\d\d\.\d{6})\d{1,3}/;

/**
 * The type in which a column is written again. INT96 holds times that 64 bits of nanoseconds can't, so it keeps that
 * unit only if a `sample` of it needs it.
 */
export function storedTypeOf(type: DataType, storage: Storage | undefined, sample: () => Cells): StoredType {
  switch (type.kind) {
    case 'boolean':
      return { kind: 'boolean' };
    case 'float':
      return { kind: 'float', bits: storage === 'float32' ? 32 : 64 };
    case 'text':
      if (typeof storage === 'object' && canStore(type, storage)) {
        const members = storage.members.map((each) => ({
          name: each.name,
          type: storedTypeOf(each.type, each.storage, () => []),
        }));
        return { kind: storage.kind, members };
      }
      return { kind: type.uuid ? 'uuid' : storage === 'binary' ? 'binary' : 'text' };
    case 'integer':
      if (type.bits !== undefined) return { kind: 'integer', bits: type.bits };
      return { kind: 'decimal', precision: precisionOf(type), scale: 0 };
    case 'decimal':
      return { kind: 'decimal', precision: precisionOf(type), scale: type.scale ?? 0 };
    case 'date':
      return { kind: 'date', unit: UNITS.day };
    case 'time':
    case 'timestamp':
    case 'instant': {
      const inNanos =
        storage === 'nanoseconds' || (storage === 'int96' && sample().some((text) => NANOS.test(text ?? '')));
      return { kind: type.kind, unit: inNanos ? UNITS.nano : UNITS.micro };
    }
    default:
      return { kind: 'text' };
  }
}

/** Whether a column can be written again with its own type. Any other is written as its text. */
export function canStore({ kind }: DataType, storage: Storage | undefined): boolean {
  if (typeof storage !== 'object') return kind !== 'interval' && storage !== 'opaque';
  return storage.members.length > 0 && storage.members.every((member) => canStore(member.type, member.storage));
}

/** Whether the `Batch.stored` of one column means the same in the other. */
export function areStoredAlike(one: Storage | undefined, other: Storage | undefined): boolean {
  if (typeof one !== 'object' || typeof other !== 'object')
    return typeof one !== 'object' && typeof other !== 'object' && (one === 'binary') === (other === 'binary');
  return (
    one.kind === other.kind &&
    one.members.length === other.members.length &&
    one.members.every(
      ({ name, storage }, at) =>
        name === other.members[at]!.name && areStoredAlike(storage, other.members[at]!.storage),
    )
  );
}

/** For messages. */
export function nameOfStoredType(type: StoredType): string {
  if ('bits' in type) return `a ${type.bits}-bit ${type.kind}`.replace('a 8', 'an 8');
  if (type.kind === 'decimal') return `decimal(${type.precision}, ${type.scale})`;
  if (!('unit' in type) || type.kind === 'date') return type.kind;
  return `${type.kind} in ${type.unit === UNITS.nano ? 'nanoseconds' : 'microseconds'}`;
}

/** Reads a packed column again, as one of `type`. Its integers are little-endian. */
export function unpackColumn(column: PackedColumn, stored: PackedType, type: DataType, timezone: string): Vector {
  const { bytes, offsets, picks } = column;
  const { width } = stored;
  const count = bytes.length / width;
  switch (stored.kind) {
    case 'text':
      return { values: textValues(offsetSpans(bytes, offsets!)), picks };
    case 'binary':
      return { values: binaryValues(offsetSpans(bytes, offsets!)), picks };
    case 'uuid':
      return { values: uuidValues(fixedSpans(bytes, width, count)), picks };
    case 'boolean':
      return { values: FALSE_AND_TRUE, picks: picks.map((pick) => bytes[pick] ?? -1) };
    case 'float':
      return { values: floatValues(bytes, width, count), picks };
    default: {
      const integers = littleEndianIntegers(bytes, width, true, count);
      if ('unit' in stored) return { values: momentValues(stored.kind, integers, stored.unit, timezone), picks };
      return { values: exactValues(type, integers, 'scale' in stored ? stored.scale : 0), picks };
    }
  }
}

/** A column from what `Batch.stored` gives. Undefined if the type can't hold a cell exactly. */
export function packCells(cells: Cells, type: PackedType, timezone: string): PackedColumn | undefined {
  const texts: string[] = [];
  const picks = Int32Array.from(cells, (text) => (text === null ? -1 : texts.push(text) - 1));
  const values = packTexts(texts, type, (text, kind) => readValue(text, { kind }, { timezone }));
  return values && { bytes: values.bytes, offsets: values.offsets, picks };
}

type Read = (text: string, kind: 'boolean' | 'float' | 'decimal' | Moment['kind']) => Value | Unreadable;

function packTexts(texts: readonly string[], type: PackedType, read: Read): PackedValues | undefined {
  const integers = (toInteger: (text: string) => bigint | undefined): PackedValues | undefined =>
    packBigInts(texts.map(toInteger), type);
  if (isNested(type)) return textData(texts);
  switch (type.kind) {
    case 'text':
      return textData(texts);
    case 'binary':
      return joinValues(texts.map((hex) => Buffer.from(hex, 'hex')));
    case 'uuid': {
      const digits = texts.map((text) => text.replaceAll('-', ''));
      return digits.every((hex) => /^[0-9a-f]{32}$/.test(hex))
        ? { bytes: Buffer.from(digits.join(''), 'hex') }
        : undefined;
    }
    case 'boolean':
      return integers((text) => {
        const value = read(text, 'boolean');
        return typeof value === 'boolean' ? BigInt(value) : undefined;
      });
    case 'float': {
      const values = texts.map((text) => (text === '-0' ? -0 : read(text, 'float')));
      if (!values.every((value) => typeof value === 'number')) return undefined;
      const stored = type.bits === 32 ? Float32Array.from(values) : Float64Array.from(values);
      return values.every((value, at) => Object.is(value, stored[at])) ? { bytes: bufferOf(stored) } : undefined;
    }
    case 'integer':
      return integers((text) => {
        const value = unitsOf(read(text, 'decimal'), 0);
        return value !== undefined && BigInt.asIntN(type.bits, value) === value ? value : undefined;
      });
    case 'decimal':
      return integers((text) => {
        const units = unitsOf(read(text, 'decimal'), type.scale);
        return units !== undefined && (units < 0n ? -units : units) < powerOfTen(type.precision) ? units : undefined;
      });
    default:
      return integers((text) => {
        const value = read(text.replace(NANOS, ''), type.kind);
        if (!(value instanceof Moment)) return undefined;
        if (isInfinite(value)) {
          const ticks = infiniteTicks(type.unit);
          return ticks && (value.micros < 0n ? -ticks : ticks);
        }
        const nanos = value.micros * 1000n + BigInt((NANOS.exec(text)?.[0] ?? '').padEnd(3, '0'));
        return nanos % BigInt(type.unit) === 0n ? nanos / BigInt(type.unit) : undefined;
      });
  }
}

function unitsOf(value: Value | Unreadable, scale: number): bigint | undefined {
  const exact = typeof value === 'bigint' ? new Decimal(value, 0) : value;
  if (!(exact instanceof Decimal)) return undefined;
  const scaled = exact.withScale(scale);
  return scaled.withScale(exact.scale).units === exact.units ? scaled.units : undefined;
}
