import { fail } from '../jinja-error.js';
import { divideHalfEven, scaled } from '../python/format.js';
import { operate } from '../python/operators.js';
import { define, expectNumber, JinjaObject, numeric, own, type Value } from '../values.js';

export const SECOND = 1_000_000n;
export const DAY = 86_400n * SECOND;
const MAX_DAYS = 999_999_999n;
/** In the order of `timedelta()`'s parameters. */
const UNITS = {
  days: DAY,
  seconds: SECOND,
  microseconds: 1n,
  milliseconds: 1000n,
  minutes: 60n * SECOND,
  hours: 3600n * SECOND,
  weeks: 7n * DAY,
};
/** A float is read as a fraction with this many decimal places. */
const PLACES = 60;

export class TimeDelta extends JinjaObject {
  readonly type = 'timedelta';
  readonly #parts: { days: bigint; seconds: bigint; microseconds: bigint };

  constructor(readonly micros: bigint) {
    super();
    const rest = ((micros % DAY) + DAY) % DAY;
    const days = (micros - rest) / DAY;
    if (days > MAX_DAYS || days < -MAX_DAYS) fail('the timedelta is out of range.');
    this.#parts = { days, seconds: rest / SECOND, microseconds: rest % SECOND };
  }

  override attribute(name: string): Value | undefined {
    return name === 'total_seconds' ? define(name, '', () => Number(this.micros) / 1e6) : own(this.#parts, name);
  }

  override operate(operator: string, other: Value, reversed: boolean): Value | undefined {
    const { micros } = this;
    if (other instanceof TimeDelta) {
      const result = operator[0] === '*' ? undefined : operate(operator, micros, other.micros);
      return typeof result === 'bigint' && operator !== '//' ? new TimeDelta(result) : result;
    }
    const number = numeric(other);
    if (number === undefined || (reversed && operator !== '*')) return undefined;
    if (operator === '//' && typeof number === 'bigint') return new TimeDelta(operate('//', micros, number) as bigint);
    const [numerator, denominator] = fractionOf(number);
    if (operator === '*') return new TimeDelta(divideHalfEven(micros * numerator, denominator));
    if (operator !== '/') return undefined;
    return new TimeDelta(divideHalfEven(micros * denominator, numerator || fail('division by zero.')));
  }

  override compare(other: Value): number | undefined {
    return other instanceof TimeDelta ? Number(this.micros - other.micros) : undefined;
  }

  override key(): string {
    return `timedelta ${this.micros}`;
  }

  override isTrue(): boolean {
    return this.micros !== 0n;
  }

  override text(): string {
    const { days, seconds, microseconds } = this.#parts;
    const clock = `${seconds / 3600n}:${digits((seconds / 60n) % 60n)}:${digits(seconds % 60n)}`;
    const wholeDays = days === 0n ? '' : `${days} day${days * days === 1n ? '' : 's'}, `;
    return wholeDays + clock + (microseconds === 0n ? '' : `.${digits(microseconds, 6)}`);
  }

  override repr(): string {
    const parts = Object.entries(this.#parts).flatMap(([name, amount]) => (amount === 0n ? [] : `${name}=${amount}`));
    return `datetime.timedelta(${parts.join(', ') || 0})`;
  }
}

export function digits(number: number | bigint, width = 2): string {
  return String(number).padStart(width, '0');
}

function fractionOf(number: bigint | number): [bigint, bigint] {
  if (typeof number === 'bigint') return [number, 1n];
  return Number.isFinite(number)
    ? [scaled(number, PLACES), 10n ** BigInt(PLACES)]
    : fail('the number is out of range.');
}

export function toMicros(amount: Value, unit: bigint): bigint {
  const [numerator, denominator] = fractionOf(expectNumber(amount));
  return divideHalfEven(numerator * unit, denominator);
}

export function timeDeltaClass(): Value {
  return define('timedelta', `${Object.keys(UNITS).join('?, ')}?`, (...amounts) => {
    const parts = Object.values(UNITS).map((unit, index) =>
      amounts[index] === undefined ? 0n : toMicros(amounts[index], unit),
    );
    return new TimeDelta(parts.reduce((sum, part) => sum + part));
  });
}
