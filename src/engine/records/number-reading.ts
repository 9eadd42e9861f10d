import { type NumberReading, UNUSUAL } from '../../data/batch.js';
import type { DataType } from '../../data/data-type.js';
import { Decimal } from '../../data/decimal.js';
import { Moment, type Value } from '../../data/value.js';
import { kernels } from '../../wasm/heap.js';

/** Beyond this, `10^scale` is no safe integer. */
export const MAX_VECTOR_SCALE = 15;

export function readingOf(type: DataType, foundScale: number): NumberReading | undefined {
  switch (type.kind) {
    case 'integer':
      return { kind: 'scaled', scale: 0 };
    case 'decimal':
      return { kind: 'scaled', scale: Math.min(type.scale ?? foundScale, MAX_VECTOR_SCALE) };
    case 'float':
    case 'boolean':
    case 'date':
    case 'timestamp':
    case 'instant':
      return { kind: type.kind };
    default:
      return undefined;
  }
}

/** A value as it stands in a vector of that scale. */
export function toNumber(value: Value, scale: number): number {
  if (value === null) return Number.NaN;
  if (typeof value === 'boolean') return value ? 1 : 0;
  if (typeof value === 'number') return Number.isFinite(value) ? value : UNUSUAL;
  if (typeof value === 'bigint') return safe(new Decimal(value, 0).withScale(scale).units);
  if (value instanceof Moment) return safe(value.micros);
  if (!(value instanceof Decimal)) return UNUSUAL;
  const scaled = value.withScale(scale);
  return scaled.withScale(value.scale).units === value.units ? safe(scaled.units) : UNUSUAL;
}

function safe(whole: bigint): number {
  const number = Number(whole);
  return Number.isSafeInteger(number) ? number : UNUSUAL;
}

/** The value behind a number in its column's own vector, or undefined if that takes the text. */
export function toValue(number: number, type: DataType): Value | undefined {
  if (number === UNUSUAL) return undefined;
  if (Number.isNaN(number)) return null;
  switch (type.kind) {
    case 'integer':
      return BigInt(number);
    case 'decimal':
      return type.scale === undefined || type.scale > MAX_VECTOR_SCALE
        ? undefined
        : new Decimal(BigInt(number), type.scale);
    case 'boolean':
      return number === 1;
    case 'date':
    case 'timestamp':
    case 'instant':
      return new Moment(type.kind, BigInt(number));
    default:
      return type.kind === 'float' ? number : undefined;
  }
}

/** Leaves values that may overflow their type to the exact reader, and counts them. Without kernels, that is all. */
export function markOutOfRange(values: Float64Array, length: number, type: DataType): number {
  const bound = boundOf(type);
  const floor = type.kind === 'integer' && type.unsignedBits !== undefined ? -1 : -bound;
  if (floor < Number.MIN_SAFE_INTEGER) return 0;
  const wasm = kernels();
  if (wasm) return wasm.markOutside(values.byteOffset, length, floor, bound);
  values.fill(UNUSUAL);
  return length;
}

function boundOf(type: DataType): number {
  if (type.kind === 'integer' && type.unsignedBits !== undefined) return 2 ** type.unsignedBits;
  if (type.kind === 'integer' && type.bits !== undefined) return 2 ** (type.bits - 1);
  if (type.kind !== 'decimal' || type.precision === undefined) return Number.POSITIVE_INFINITY;
  return 10 ** (type.precision - Math.max(0, (type.scale ?? 0) - MAX_VECTOR_SCALE));
}

export function fractionDigits(text: string): number {
  return /[.,](\d+)\s*$/.exec(text.slice(-32))?.[1]?.length ?? 0;
}
