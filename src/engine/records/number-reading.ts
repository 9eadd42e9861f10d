import { type NumberReading, UNUSUAL } from '../../data/batch.js';
import type { DataType } from '../../data/data-type.js';
import { Decimal } from '../../data/decimal.js';
import { MICROS_PER_DAY, Moment, type Value } from '../../data/value.js';
import { kernels } from '../../wasm/heap.js';

/** Beyond this, `10^scale` is no safe integer. */
export const MAX_VECTOR_SCALE = 15;

const FARTHEST_MICROS = 2n ** 58n;

/** Whether the type's vectors have its own scale. Otherwise they have the scale that the values need. */
export function hasVectorScale(type: DataType): boolean {
  return type.kind !== 'decimal' || (type.scale !== undefined && type.scale <= MAX_VECTOR_SCALE);
}

export function readingOf(type: DataType, foundScale: number): NumberReading | undefined {
  switch (type.kind) {
    case 'integer':
      return { kind: 'scaled', scale: 0 };
    case 'decimal':
      return { kind: 'scaled', scale: hasVectorScale(type) ? type.scale! : foundScale };
    case 'float':
    case 'boolean':
    case 'date':
    case 'timestamp':
    case 'instant':
    case 'time':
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
  if (value instanceof Moment) {
    const { micros } = value;
    const isWholeSecond = micros % 1_000_000n === 0n && micros < FARTHEST_MICROS && micros > -FARTHEST_MICROS;
    return isWholeSecond ? Number(micros) : safe(micros);
  }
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
      return hasVectorScale(type) ? new Decimal(BigInt(number), type.scale!) : undefined;
    case 'boolean':
      return number === 1;
    case 'date':
    case 'timestamp':
    case 'instant':
    case 'time':
      return new Moment(type.kind, BigInt(number));
    default:
      return type.kind === 'float' ? number : undefined;
  }
}

/** Leaves values that may overflow their type to the exact reader, and counts them. Without kernels, that is all. */
export function markOutOfRange(values: Float64Array, scale: number, type: DataType): number {
  const [floor, bound] = rangeOf(type, scale);
  if (floor < Number.MIN_SAFE_INTEGER) return 0;
  const wasm = kernels();
  if (wasm) return wasm.markOutside(values.byteOffset, values.length, floor, bound);
  values.fill(UNUSUAL);
  return values.length;
}

/** The type's values, times `10^scale`, lie strictly between these two, or at most on the first. */
export function rangeOf(type: DataType, scale: number): [number, number] {
  if (type.kind === 'time') return [-1, Number(MICROS_PER_DAY)];
  if (type.kind === 'integer' && type.unsignedBits !== undefined) return [-1, 2 ** type.unsignedBits];
  let bound = Number.POSITIVE_INFINITY;
  if (type.kind === 'integer' && type.bits !== undefined) bound = 2 ** (type.bits - 1);
  if (type.kind === 'decimal' && type.precision !== undefined)
    bound = 10 ** (type.precision - (type.scale ?? scale) + scale);
  return [-bound, bound];
}
