export function powerOfTen(exponent: number): bigint {
  return 10n ** BigInt(exponent);
}

/** Divides, rounding halves away from zero as PostgreSQL does. */
export function divideRounding(dividend: bigint, divisor: bigint): bigint {
  const magnitude = (value: bigint): bigint => (value < 0n ? -value : value);
  const quotient = (2n * magnitude(dividend) + magnitude(divisor)) / (2n * magnitude(divisor));
  return dividend < 0n !== divisor < 0n ? -quotient : quotient;
}

/** The exact number `units / 10^scale`. The scale is never negative. */
export class Decimal {
  constructor(
    readonly units: bigint,
    readonly scale: number,
  ) {}

  withScale(scale: number): Decimal {
    if (scale === this.scale) return this;
    const factor = powerOfTen(Math.abs(scale - this.scale));
    return new Decimal(scale > this.scale ? this.units * factor : divideRounding(this.units, factor), scale);
  }

  toString(): string {
    const digits = (this.units < 0n ? -this.units : this.units).toString().padStart(this.scale + 1, '0');
    const point = digits.length - this.scale;
    return `${this.units < 0n ? '-' : ''}${digits.slice(0, point)}${this.scale > 0 ? '.' : ''}${digits.slice(point)}`;
  }
}
