import { BOOLEAN, type DataType, FLOAT } from '../../data/data-type.js';
import { Decimal, powerOfTen } from '../../data/decimal.js';
import type { StoredType } from '../../data/packed-column.js';
import { viewOf } from '../../wasm/arena.js';
import { kernels } from '../../wasm/heap.js';
import { requireBytes } from './byte-values.js';
import { doubleFactor, doubleText, tenToThe, widenSingle } from './doubles.js';
import { type Integers, integerNumbers, integerSpans, littleEndianIntegers, packIntegers } from './integers.js';
import { packPicked } from './pack-values.js';
import { addressOfPicked, type Values } from './values.js';

/** The largest power of ten that both a double and 64 bits hold exactly. */
const LARGEST_POWER = 18;

/** The narrowest SQL integer that holds every value. */
export function integerType(bits: number, signed: boolean): DataType {
  const needed = signed ? bits : bits * 2;
  return needed > 64 ? { kind: 'integer' } : { kind: 'integer', bits: needed as 8 | 16 | 32 | 64 };
}

export function decimalType(precision: number, scale: number): DataType {
  return { kind: 'decimal', precision: precision - Math.min(scale, 0), scale: Math.max(scale, 0) };
}

/** The most digits of a decimal, or of an integer of up to 64 bits. */
export function precisionOf(type: DataType): number {
  return type.kind === 'decimal' ? (type.precision ?? 38) : 20;
}

/** Whether `stored` can hold the units of every value of `type` as they are. */
function holdsUnits(stored: StoredType, type: DataType, scale: number): boolean {
  if (stored.kind === 'decimal') return stored.scale === scale && stored.precision >= precisionOf(type);
  return stored.kind === 'integer' && type.kind === 'integer' && type.bits !== undefined && stored.bits >= type.bits;
}

/** Integers, or decimals of `units / 10^scale`. */
export function exactValues(type: DataType, units: Integers, scale: number): Values {
  const text = (index: number): string =>
    scale > 0
      ? new Decimal(units.exact(index), scale).toString()
      : String(units.exact(index) * powerOfTen(Math.abs(scale)));
  return {
    type,
    text,
    spans: (picks, arena) =>
      scale >= 0 && scale <= LARGEST_POWER ? integerSpans(units, picks, scale, arena) : undefined,
    numbers(picks, reading, arena) {
      if (reading.kind !== 'scaled' && reading.kind !== 'float') return undefined;
      const shift = (reading.kind === 'scaled' ? reading.scale : 0) - scale;
      if (!(Math.abs(shift) <= LARGEST_POWER)) return undefined;
      const power = tenToThe(Math.abs(shift));
      const division = reading.kind === 'scaled' ? { evenDivisor: power } : { divisor: power };
      const numbers = integerNumbers(units, picks, shift >= 0 ? { factor: power } : division, arena);
      return numbers && { ...numbers, areStandard: scale === 0 && shift === 0 };
    },
    packed: (picks, stored, arena) =>
      holdsUnits(stored, type, scale) ? packIntegers(units, picks, {}, stored, arena) : undefined,
  };
}

export function floatValues(bytes: Uint8Array, width: number, count: number): Values {
  const view = viewOf(requireBytes(bytes, width * count));
  return {
    type: FLOAT,
    text: (index) => doubleText(floatAt(view, index, width)),
    ...(width === 4 && { storage: 'float32' }),
    stored(index) {
      const value = width === 4 ? view.getFloat32(index * 4, true) : floatAt(view, index, width);
      return Object.is(value, -0) ? '-0' : doubleText(value);
    },
    packed: (picks, type, arena) =>
      type.kind === 'float' && type.width === width ? packPicked({ bytes }, width, picks, arena) : undefined,
    numbers(picks, reading, arena) {
      const factor = doubleFactor(reading);
      if (factor === undefined || (width !== 4 && width !== 8)) return undefined;
      const [address, values] = [addressOfPicked(view, width, picks, arena), arena.numbers(picks.length)];
      const unusualCount = kernels()!.pickFloats(
        address,
        width,
        picks.byteOffset,
        picks.length,
        factor,
        values.byteOffset,
      );
      return { values, unusualCount };
    },
  };
}

function floatAt(view: DataView, index: number, width: number): number {
  if (width === 8) return view.getFloat64(index * 8, true);
  if (width === 4) return widenSingle(view.getFloat32(index * 4, true));
  const half = view.getUint16(index * 2, true);
  const [sign, exponent, fraction] = [half >> 15 ? -1 : 1, (half >> 10) & 31, half & 1023];
  if (exponent === 31) return fraction === 0 ? sign * Number.POSITIVE_INFINITY : Number.NaN;
  return sign * (exponent === 0 ? fraction : (1024 + fraction) * 2 ** (exponent - 1)) * 2 ** -24;
}

const ZERO_AND_ONE = littleEndianIntegers(Uint8Array.of(0, 1), 1, false, 2);

/** A boolean column is a pick between these two. */
export const FALSE_AND_TRUE: Values = {
  type: BOOLEAN,
  dictionarySize: 2,
  text: (index) => String(index === 1),
  numbers: (picks, { kind }, arena) =>
    kind === 'boolean' ? integerNumbers(ZERO_AND_ONE, picks, {}, arena) : undefined,
  packed: (picks, type, arena) =>
    type.kind === 'boolean' ? packIntegers(ZERO_AND_ONE, picks, {}, type, arena) : undefined,
};

/** One bit each, least significant first. */
export function unpackBits(bytes: Uint8Array, count: number): Int32Array {
  requireBytes(bytes, Math.ceil(count / 8));
  const bits = new Int32Array(count);
  for (let index = 0; index < count; index++) bits[index] = (bytes[index >> 3]! >> (index & 7)) & 1;
  return bits;
}
