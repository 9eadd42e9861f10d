import { Decimal } from '../../data/decimal.js';
import { MAX_DIGITS, scanned } from '../limits.js';
import { LongFloat, type Value } from '../values.js';

/** Python's `Decimal`, as a database gives it. It keeps its places, and adds, subtracts and multiplies exactly. */
export class DecimalValue extends LongFloat {
  constructor(private readonly exact: Decimal) {
    super(scanned(exact.toString()));
  }

  /** Undefined for anything but plain digits with a point. */
  static parse(text: string): DecimalValue | undefined {
    const [, whole, places] = /^(-?\d+)\.(\d+)$/.exec(text) ?? [];
    return places === undefined ? undefined : new DecimalValue(new Decimal(BigInt(whole + places), places.length));
  }

  /** Undefined where the result is not exact, and is left to floats. */
  override operate(operator: string, other: Value, reversed: boolean): Value | undefined {
    const given = typeof other === 'bigint' ? new Decimal(other, 0) : other instanceof DecimalValue && other.exact;
    if (!given || this.repr().length > MAX_DIGITS) return undefined;
    const [left, right] = reversed ? [given, this.exact] : [this.exact, given];
    if (operator === '*') return new DecimalValue(new Decimal(left.units * right.units, left.scale + right.scale));
    if (operator !== '+' && operator !== '-') return undefined;
    const scale = Math.max(left.scale, right.scale);
    const added = right.withScale(scale).units * (operator === '-' ? -1n : 1n);
    return new DecimalValue(new Decimal(left.withScale(scale).units + added, scale));
  }
}
