import type { DataType } from '../../data/data-type.js';
import { Decimal, powerOfTen } from '../../data/decimal.js';
import type { Value } from '../../data/value.js';
import { decimalRoot, divideDecimals, type Numeric, toDecimal, trimScale } from '../values/numbers.js';
import type { Accumulator } from './accumulator.js';
import { nearestFloat, splitFloat } from './exact-float.js';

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

type SumName = 'sum' | 'avg' | 'stddev_samp';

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
  // Without a declared scale, trailing zeros would show which reader happened to decode the values.
  const declared = argument.kind === 'decimal' ? argument.scale : 0;
  const exact = new Decimal(sums.units, sums.scale);
  const total = declared === undefined ? trimScale(exact) : exact.withScale(declared);
  if (name === 'sum') return total;
  if (name === 'avg') return divideDecimals(total, new Decimal(BigInt(sums.count), 0));
  const { spread, pairs } = varianceOf(sums);
  return decimalRoot(divideDecimals(trimScale(new Decimal(spread, 2 * sums.scale)), new Decimal(pairs, 0)));
}
