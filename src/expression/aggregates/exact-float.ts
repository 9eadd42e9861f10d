import { magnitude } from '../values/numbers.js';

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
export function nearestFloat(numerator: bigint, denominator: bigint): number {
  if (numerator === 0n) return 0;
  const top = magnitude(numerator);
  const shift = 64 - (top.toString(2).length - denominator.toString(2).length);
  const [a, b] = shift >= 0 ? [top << BigInt(shift), denominator] : [top, denominator << BigInt(-shift)];
  // The lowest bit stands for the remainder, so that a value just past a tie is not taken for the tie.
  const quotient = (a / b) | BigInt(a % b !== 0n);
  const half = shift >> 1;
  return Number(numerator < 0n ? -quotient : quotient) * 2 ** -half * 2 ** (half - shift);
}
