import { civilFromMicros, daysFromCivil, microsOfDay } from '../../data/calendar.js';
import { Decimal } from '../../data/decimal.js';
import { Interval, MICROS_PER_DAY } from '../../data/value.js';
import { trimScale } from './numbers.js';

/** One unit of the calendar or the clock. `local` is what the wall clock reads, in microseconds since 1970. */
export interface DatePart {
  extract(local: bigint): number | Decimal;
  ofInterval?(interval: Interval): number | Decimal;
  truncate?(local: bigint): bigint;
  /** A time of day has it too. */
  readonly onClock?: true;
}

const SECOND = 1_000_000n;
const MINUTE = 60n * SECOND;
const HOUR = 60n * MINUTE;

export function seconds(micros: bigint): Decimal {
  return trimScale(new Decimal(micros, 6));
}

const dayNumber = (local: bigint): number => Number((local - microsOfDay(local)) / MICROS_PER_DAY);
const midnight = (days: number): bigint => BigInt(days) * MICROS_PER_DAY;
const daysSinceMonday = (local: bigint): number => (((dayNumber(local) + 3) % 7) + 7) % 7;
const dayOfYear = (local: bigint): number => dayNumber(local) - daysFromCivil(civilFromMicros(local).year, 1, 1) + 1;
/** An ISO week belongs to the year of its Thursday. */
const thursday = (local: bigint): bigint => midnight(dayNumber(local) - daysSinceMonday(local) + 3);

function startOfMonths(span: number): (local: bigint) => bigint {
  return (local) => {
    const { year, month } = civilFromMicros(local);
    return midnight(daysFromCivil(year, month - ((month - 1) % span), 1));
  };
}

function clockPart(unit: bigint, of: (micros: bigint) => bigint | Decimal): DatePart {
  const read = (micros: bigint): Decimal => {
    const part = of(micros);
    return typeof part === 'bigint' ? new Decimal(part, 0) : part;
  };
  return {
    extract: (local) => read(microsOfDay(local)),
    ofInterval: ({ micros }) => read(micros),
    truncate: (local) => local - (microsOfDay(local) % unit),
    onClock: true,
  };
}

export const DATE_PARTS: ReadonlyMap<string, DatePart> = new Map(
  Object.entries<DatePart>({
    year: {
      extract: (local) => civilFromMicros(local).year,
      ofInterval: ({ months }) => Math.trunc(months / 12),
      truncate: startOfMonths(12),
    },
    quarter: { extract: (local) => Math.ceil(civilFromMicros(local).month / 3), truncate: startOfMonths(3) },
    month: {
      extract: (local) => civilFromMicros(local).month,
      ofInterval: ({ months }) => months % 12,
      truncate: startOfMonths(1),
    },
    week: {
      extract: (local) => Math.ceil(dayOfYear(thursday(local)) / 7),
      truncate: (local) => midnight(dayNumber(local) - daysSinceMonday(local)),
    },
    day: {
      extract: (local) => civilFromMicros(local).day,
      ofInterval: ({ days }) => days,
      truncate: (local) => midnight(dayNumber(local)),
    },
    hour: clockPart(HOUR, (micros) => micros / HOUR),
    minute: clockPart(MINUTE, (micros) => (micros % HOUR) / MINUTE),
    second: clockPart(SECOND, (micros) => seconds(micros % MINUTE)),
    millisecond: clockPart(1000n, (micros) => seconds((micros % MINUTE) * 1000n)),
    microsecond: clockPart(1n, (micros) => micros % MINUTE),
    dow: { extract: (local) => (daysSinceMonday(local) + 1) % 7 },
    isodow: { extract: (local) => daysSinceMonday(local) + 1 },
    doy: { extract: dayOfYear },
    isoyear: { extract: (local) => civilFromMicros(thursday(local)).year },
    epoch: {
      extract: seconds,
      ofInterval({ months, days, micros }) {
        const hours = Math.trunc(months / 12) * 365.25 * 24 + ((months % 12) * 30 + days) * 24;
        return seconds(BigInt(hours) * HOUR + micros);
      },
      onClock: true,
    },
  }),
);

/** The parts that can be added to a date, each as an interval. */
export const STEPS: ReadonlyMap<string, Interval> = new Map(
  Object.entries({
    year: new Interval(12, 0, 0n),
    quarter: new Interval(3, 0, 0n),
    month: new Interval(1, 0, 0n),
    week: new Interval(0, 7, 0n),
    day: new Interval(0, 1, 0n),
    hour: new Interval(0, 0, HOUR),
    minute: new Interval(0, 0, MINUTE),
    second: new Interval(0, 0, SECOND),
    millisecond: new Interval(0, 0, 1000n),
    microsecond: new Interval(0, 0, 1n),
  }),
);
