import { formatValue } from '../../data/format-value.js';
import { INFINITE_MICROS, Interval, Moment } from '../../data/value.js';
import { formatVector, MOMENT_FORMS } from '../../wasm/spans.js';
import { type Integers, integerNumbers, packIntegers } from './integers.js';
import type { Values } from './values.js';

/** Nanoseconds in each unit that a file may count in. */
export const UNITS = { day: 86_400e9, second: 1e9, milli: 1e6, micro: 1e3, nano: 1 } as const;

/** The count that stands for `infinity`, as DuckDB writes it. In nanoseconds that is a day of 2262, which others mean as such. */
export function infiniteTicks(unit: number): bigint | undefined {
  if (unit === UNITS.nano) return undefined;
  return unit === UNITS.day ? 2n ** 31n - 1n : INFINITE_MICROS;
}

/** Dates, times and timestamps as counts of `unit`. Nanoseconds are kept in the text. */
export function momentValues(kind: Moment['kind'], ticks: Integers, unit: number, timezone: string): Values {
  const nanosPerTick = BigInt(unit);
  const infinity = infiniteTicks(unit);
  const toMicros = unit === UNITS.nano ? { evenDivisor: UNITS.micro } : { factor: unit / UNITS.micro };
  return {
    type: { kind },
    ...(unit === UNITS.nano && { storage: 'nanoseconds' }),
    text(index) {
      const count = ticks.exact(index);
      if (count === infinity || -count === infinity) return count < 0n ? '-infinity' : 'infinity';
      const nanos = count * nanosPerTick;
      const rest = ((nanos % 1000n) + 1000n) % 1000n;
      return withNanos(formatValue(new Moment(kind, (nanos - rest) / 1000n), timezone)!, rest);
    },
    spans(picks, arena) {
      const form = MOMENT_FORMS[kind];
      if (form === undefined) return undefined;
      const { spans, left } = formatVector(integerNumbers(ticks, picks, toMicros, arena).values, form, 0, arena);
      return left.length === 0 ? spans : undefined;
    },
    numbers(picks, reading, arena) {
      // A date counted in milliseconds may hold a time of day, which its text drops.
      if (reading.kind !== kind || (kind === 'date' && unit !== UNITS.day)) return undefined;
      return integerNumbers(ticks, picks, toMicros, arena);
    },
    packed(picks, type, arena) {
      if (type.kind !== kind) return undefined;
      const scaling = unit < type.unit ? { evenDivisor: type.unit / unit } : { factor: unit / type.unit };
      return packIntegers(ticks, picks, scaling, type, arena);
    },
  };
}

export function intervalValues(read: (index: number) => [months: number, days: number, nanos: bigint]): Values {
  return {
    type: { kind: 'interval' },
    text(index) {
      const [months, days, nanos] = read(index);
      const text = formatValue(new Interval(months, days, nanos / 1000n), 'UTC')!;
      return withNanos(text, (nanos < 0n ? -nanos : nanos) % 1000n);
    },
  };
}

function withNanos(text: string, nanos: bigint): string {
  if (nanos === 0n) return text;
  const digits = String(nanos).padStart(3, '0').replace(/0+$/, '');
  return text.replace(/(:\d\d:\d\d)\.?(\d*)/, (_, clock, micros) => `${clock}.${micros.padEnd(6, '0')}${digits}`);
}
