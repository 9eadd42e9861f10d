import type { DataType } from '../../data/data-type.js';
import { Decimal, powerOfTen } from '../../data/decimal.js';
import type { Value } from '../../data/value.js';
import { decimalRoot, divideDecimals, magnitude, type Numeric, toDecimal, trimScale } from '../values/numbers.js';
import type { Accumulator } from './accumulator.js';

/** The total is `units / radix^scale`: in tens for exact numbers, in twos for floats, so nothing is ever rounded. */
export interface Sums {
  count: number;
  units: bigint;
  scale: number;
  /** The total of the squares, at twice the scale. Only a standard deviation keeps it. */
  squares: bigint;
  /** The total of the NaNs and infinities, or 0. */
  nonFinite: number;
}

export type SumName = 'sum' | 'avg' | 'stddev_samp';

export function sumsAccumulator(name: SumName, argument: DataType, result: DataType): Accumulator<Sums> {
  const isFloat = argument.kind === 'float';
  const rescale = (sums: Sums, scale: number): Sums => {
    if (scale <= sums.scale) return sums;
    const factor = isFloat ? 1n << BigInt(scale - sums.scale) : powerOfTen(scale - sums.scale);
    return { ...sums, units: sums.units * factor, squares: sums.squares * factor * factor, scale };
  };
  const merge = (earlier: Sums, later: Sums): Sums => {
    const [a, b] = [rescale(earlier, later.scale), rescale(later, earlier.scale)];
    a.count += b.count;
    a.units += b.units;
    a.squares += b.squares;
    a.nonFinite += b.nonFinite;
    return a;
  };
  return {
    empty: () => ({ count: 0, units: 0n, scale: 0, squares: 0n, nonFinite: 0 }),
    add: (sums, value) => merge(sums, sumsOf(value as Numeric, name === 'stddev_samp')),
    merge,
    finish(sums) {
      if (sums.count < (name === 'stddev_samp' ? 2 : 1)) return null;
      return isFloat ? finishFloat(name, sums) : finishExact(name, sums, argument, result);
    },
  };
}

function sumsOf(value: Numeric, withSquares: boolean): Sums {
  if (typeof value === 'number' && !Number.isFinite(value))
    return { count: 1, units: 0n, scale: 0, squares: 0n, nonFinite: value };
  const { units, scale } = typeof value === 'number' ? splitFloat(value) : toDecimal(value);
  return { count: 1, units, scale, squares: withSquares ? units * units : 0n, nonFinite: 0 };
}

/** The sample variance is `spread / pairs`, at twice the scale. */
function varianceOf({ count, units, squares }: Sums): { spread: bigint; pairs: bigint } {
  const n = BigInt(count);
  return { spread: n * squares - units * units, pairs: n * (n - 1n) };
}

function finishFloat(name: SumName, sums: Sums): number {
  if (sums.nonFinite !== 0) return name === 'stddev_samp' ? Number.NaN : sums.nonFinite;
  if (name !== 'stddev_samp')
    return nearestFloat(sums.units, BigInt(name === 'avg' ? sums.count : 1) << BigInt(sums.scale));
  const { spread, pairs } = varianceOf(sums);
  return Math.sqrt(nearestFloat(spread, pairs << BigInt(2 * sums.scale)));
}

function finishExact(name: SumName, sums: Sums, argument: DataType, result: DataType): Value {
  if (result.kind === 'integer') return sums.units;
  // Without a declared scale, trailing zeros are dropped, since they would depend on which reader decoded the values.
  const declared = argument.kind === 'decimal' ? argument.scale : 0;
  const exact = new Decimal(sums.units, sums.scale);
  const total = declared === undefined ? trimScale(exact) : exact.withScale(declared);
  if (name === 'sum') return total;
  if (name === 'avg') return divideDecimals(total, new Decimal(BigInt(sums.count), 0));
  const { spread, pairs } = varianceOf(sums);
  return decimalRoot(divideDecimals(trimScale(new Decimal(spread, 2 * sums.scale)), new Decimal(pairs, 0)));
}

const bits = new DataView(new ArrayBuffer(8));
const FRACTION_BITS = 52n;
const SMALLEST_EXPONENT = -1074;

/** A finite double as exactly `units / 2^scale`. */
export function splitFloat(value: number): { units: bigint; scale: number } {
  if (Number.isInteger(value)) return { units: BigInt(value), scale: 0 };
  bits.setFloat64(0, value);
  const exponent = (bits.getUint16(0) >> 4) & 0x7ff;
  const fraction = BigInt.asUintN(Number(FRACTION_BITS), bits.getBigUint64(0));
  const units = exponent === 0 ? fraction : fraction | (1n << FRACTION_BITS);
  return { units: value < 0 ? -units : units, scale: 1 - SMALLEST_EXPONENT - Math.max(exponent, 1) };
}

/** The double nearest to a fraction whose denominator is positive. */
function nearestFloat(numerator: bigint, denominator: bigint): number {
  if (numerator === 0n) return 0;
  const top = magnitude(numerator);
  const shift = 64 - (top.toString(2).length - denominator.toString(2).length);
  const [a, b] = shift >= 0 ? [top << BigInt(shift), denominator] : [top, denominator << BigInt(-shift)];
  // The lowest bit is set if there is a remainder, so that a value just past a tie is not rounded as a tie.
  const quotient = (a / b) | BigInt(a % b !== 0n);
  const half = shift >> 1;
  return Number(numerator < 0n ? -quotient : quotient) * 2 ** -half * 2 ** (half - shift);
}
