import { type Numbers, UNUSUAL } from '../../data/batch.js';
import { BOOLEAN, type DataType, FLOAT } from '../../data/data-type.js';
import { Decimal, powerOfTen } from '../../data/decimal.js';
import { viewOf } from '../../wasm/arena.js';
import { requireBytes } from './byte-values.js';
import { doubleFactor, doubleText, readDouble, tenToThe, widenSingle } from './doubles.js';
import type { Integers } from './integers.js';
import { numberSpans } from './span-writer.js';
import type { Values } from './values.js';

const LARGEST_EXACT_POWER = 22;

/** The narrowest SQL integer that holds every value. */
export function integerType(bits: number, signed: boolean): DataType {
  const needed = signed ? bits : bits * 2;
  return needed > 64 ? { kind: 'integer' } : { kind: 'integer', bits: needed as 8 | 16 | 32 | 64 };
}

export function decimalType(precision: number, scale: number): DataType {
  return { kind: 'decimal', precision: precision - Math.min(scale, 0), scale: Math.max(scale, 0) };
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
    ...(scale === 0 && { spans: (picks) => numberSpans(units.doubles(picks), (row) => text(picks[row]!)) }),
    numbers(picks, reading) {
      if (reading.kind !== 'scaled' && reading.kind !== 'float') return undefined;
      const shift = (reading.kind === 'scaled' ? reading.scale : 0) - scale;
      if (Math.abs(shift) > LARGEST_EXACT_POWER) return undefined;
      const doubles = units.doubles(picks);
      if (shift >= 0) return multiplied(doubles, tenToThe(shift));
      return divided(doubles, tenToThe(-shift), reading.kind === 'scaled');
    },
  };
}

/** Multiplies integers in place, and marks those that end up unsafe. */
export function multiplied(values: Float64Array, factor: number): Numbers {
  let unusualCount = 0;
  for (let row = 0; row < values.length; row++) {
    const product = values[row]! * factor;
    if (Math.abs(product) > Number.MAX_SAFE_INTEGER) {
      values[row] = UNUSUAL;
      unusualCount++;
    } else values[row] = product;
  }
  return { values, unusualCount };
}

function divided(values: Float64Array, divisor: number, evenly: boolean): Numbers {
  let unusualCount = 0;
  for (let row = 0; row < values.length; row++) {
    const value = values[row]!;
    if (Math.abs(value) > Number.MAX_SAFE_INTEGER || (evenly && Math.abs(value % divisor) > 0)) {
      values[row] = UNUSUAL;
      unusualCount++;
    } else values[row] = value / divisor;
  }
  return { values, unusualCount };
}

export function floatValues(bytes: Uint8Array, width: number, count: number): Values {
  const view = viewOf(requireBytes(bytes, width * count));
  return {
    type: FLOAT,
    text: (index) => doubleText(floatAt(view, index, width)),
    ...(width === 4 && { storage: 'float32', stored: (index) => doubleText(view.getFloat32(index * 4, true)) }),
    numbers(picks, reading) {
      const factor = doubleFactor(reading);
      if (factor === undefined) return undefined;
      const values = new Float64Array(picks.length);
      let unusualCount = 0;
      for (let row = 0; row < picks.length; row++) {
        const pick = picks[row]!;
        if (pick < 0) values[row] = Number.NaN;
        else values[row] = readDouble(floatAt(view, pick, width), factor);
        if (values[row] === UNUSUAL) unusualCount++;
      }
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

/** A boolean column is a pick between these two. */
export const FALSE_AND_TRUE: Values = {
  type: BOOLEAN,
  text: (index) => String(index === 1),
  numbers(picks, reading) {
    if (reading.kind !== 'boolean') return undefined;
    const values = new Float64Array(picks.length);
    for (let row = 0; row < picks.length; row++) values[row] = picks[row]! < 0 ? Number.NaN : picks[row]!;
    return { values, unusualCount: 0 };
  },
};

/** One bit each, least significant first. */
export function unpackBits(bytes: Uint8Array, count: number): Int32Array {
  requireBytes(bytes, Math.ceil(count / 8));
  const bits = new Int32Array(count);
  for (let index = 0; index < count; index++) bits[index] = (bytes[index >> 3]! >> (index & 7)) & 1;
  return bits;
}
