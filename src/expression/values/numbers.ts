import { Decimal, divideRounding, powerOfTen } from '../../data/decimal.js';
import type { Value } from '../../data/value.js';
import { RowFault } from '../tree.js';

export type Exact = bigint | Decimal;
export type Numeric = Exact | number;

/** PostgreSQL's own bound on a numeric. It keeps `power` and `round` from filling the memory. */
export const MAX_DIGITS = 131_072;
const MIN_QUOTIENT_DIGITS = 16;
const MAX_QUOTIENT_SCALE = 1000;

export function isNumeric(value: Value): value is Numeric {
  return typeof value === 'bigint' || typeof value === 'number' || value instanceof Decimal;
}

export function toDecimal(value: Exact): Decimal {
  return typeof value === 'bigint' ? new Decimal(value, 0) : value;
}

export function toFloat(value: Numeric): number {
  return typeof value === 'object' ? Number(`${value.units}e-${value.scale}`) : Number(value);
}

/** Reads `12`, `-1.5` or `2.5e-3`; undefined for anything else, or for more digits than a numeric holds. */
export function parseDecimal(text: string): Decimal | undefined {
  const [, sign, whole = '', fraction = '', exponent = '0'] =
    /^([+-]?)(\d*)(?:\.(\d*))?(?:e([+-]?\d+))?$/i.exec(text) ?? [];
  const digits = whole + fraction;
  const scale = fraction.length - Number(exponent);
  if (digits === '' || digits.length > MAX_DIGITS || Math.abs(scale) > MAX_DIGITS) return undefined;
  const units = BigInt(sign + digits);
  return scale >= 0 ? new Decimal(units, scale) : new Decimal(units * powerOfTen(-scale), 0);
}

export function finite(value: number): number {
  if (!Number.isFinite(value)) throw new RowFault(`${value} is not a finite number`);
  return value;
}

/** Keeps 15 digits, as PostgreSQL's cast does, so that 0.1 + 0.2 comes out as 0.3. */
export function floatToDecimal(value: number): Decimal {
  return trimScale(parseDecimal(finite(value).toPrecision(15))!);
}

export function trimScale({ units, scale }: Decimal): Decimal {
  if (units === 0n) return new Decimal(0n, 0);
  const digits = String(units);
  let zeros = 0;
  while (zeros < scale && digits[digits.length - 1 - zeros] === '0') zeros++;
  return new Decimal(units / powerOfTen(zeros), scale - zeros);
}

export function roundHalfEven(value: number): number {
  const rounded = Math.round(value);
  return rounded - value === 0.5 && rounded % 2 !== 0 ? rounded - 1 : rounded;
}

export function magnitude(value: bigint): bigint {
  return value < 0n ? -value : value;
}

/** Applies an integer operation to two decimals, brought to one scale. */
export function aligned(a: Decimal, b: Decimal, operate: (a: bigint, b: bigint) => bigint): Decimal {
  const scale = Math.max(a.scale, b.scale);
  return new Decimal(operate(a.withScale(scale).units, b.withScale(scale).units), scale);
}

export function nonZero<Divisor extends bigint | number>(divisor: Divisor): Divisor {
  if (divisor === 0n || divisor === 0) throw new RowFault('division by zero');
  return divisor;
}

/** Gives at least 16 significant digits, at the very scale that PostgreSQL picks. */
export function divideDecimals(a: Decimal, b: Decimal): Decimal {
  nonZero(b.units);
  const [top, bottom] = [leadingGroup(a), leadingGroup(b)];
  const weight = top.weight - bottom.weight - (top.value <= bottom.value ? 1 : 0);
  const scale = Math.min(Math.max(MIN_QUOTIENT_DIGITS - 4 * weight, a.scale, b.scale), MAX_QUOTIENT_SCALE);
  return new Decimal(divideRounding(a.units * powerOfTen(scale + b.scale), b.units * powerOfTen(a.scale)), scale);
}

/** The first digit in base 10,000, in which PostgreSQL stores a numeric, and its power. */
function leadingGroup({ units, scale }: Decimal): { value: number; weight: number } {
  if (units === 0n) return { value: 0, weight: 0 };
  const digits = String(magnitude(units));
  const exponent = digits.length - 1 - scale;
  const weight = Math.floor(exponent / 4);
  const width = exponent - 4 * weight + 1;
  return { value: Number(digits.slice(0, width).padEnd(width, '0')), weight };
}

/** Rounds the root to 16 significant digits or more, as PostgreSQL does. */
export function decimalRoot(value: Decimal): Decimal {
  const scale = Math.max(MIN_QUOTIENT_DIGITS - 1 - 2 * leadingGroup(value).weight, value.scale);
  return new Decimal(integerRoot(value.withScale(2 * scale + 2).units), scale + 1).withScale(scale);
}

function integerRoot(square: bigint): bigint {
  if (square < 2n) return square;
  for (let root = 1n << BigInt(2 * square.toString(16).length); ; ) {
    const next = (root + square / root) >> 1n;
    if (next >= root) return root;
    root = next;
  }
}
