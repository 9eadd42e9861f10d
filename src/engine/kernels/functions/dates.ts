import type { Moment } from '../../../data/value.js';
import { dateaddAsSum } from '../../../expression/functions/dates.js';
import type { NumberVector } from '../../records/number-vector.js';
import { Calendar, DAY, HOUR, MINUTE, SECOND } from '../calendar.js';
import { compileIntervals, type Intervals, isElapsed, lengthsOf } from '../intervals.js';
import { type CallKernels, constantOf } from '../kernel.js';
import { wholes } from '../numbers.js';

type Vector = Float64Array;

/** The kernels of one of `DATE_PARTS`. `local` is what the wall clock reads. */
interface PartKernels {
  extract(local: Vector, calendar: Calendar): Vector;
  ofInterval?(intervals: Record<keyof Intervals, Vector>, calendar: Calendar): Vector;
  /** Of what `extract` gives. */
  readonly scale?: number;
  truncate?(local: Vector, calendar: Calendar): Vector;
  /** For a part of the clock, the microseconds that `date_trunc` keeps whole. */
  readonly unit?: number;
}

const startOfMonths = (span: number) => (local: Vector, calendar: Calendar) =>
  calendar.apply('startsOfMonths', local, span);

/** An ISO week belongs to the year of its Thursday. */
const thursday = (local: Vector, calendar: Calendar): Vector => calendar.plus(calendar.monday(local), 3 * DAY);

/** What is left above the last whole unit, with the value's own sign. */
function signedRest(values: Vector, unit: number, calendar: Calendar): Vector {
  return calendar.minus(values, calendar.times(calendar.apply('roundToZero', values, unit), unit));
}

/** The seconds within a minute, counted in some unit. */
function secondsPart(unit: number, scale: number): PartKernels {
  return {
    extract: (local, calendar) => calendar.rest(local, MINUTE),
    ofInterval: ({ micros }, calendar) => signedRest(micros, MINUTE, calendar),
    scale,
    unit,
  };
}

const PARTS: Readonly<Record<string, PartKernels>> = {
  year: {
    extract: (local, calendar) => calendar.field(local, 'year'),
    ofInterval: ({ months }, calendar) => calendar.apply('roundToZero', months, 12),
    truncate: startOfMonths(12),
  },
  quarter: {
    extract: (local, calendar) => calendar.apply('roundUp', calendar.field(local, 'month'), 3),
    truncate: startOfMonths(3),
  },
  month: {
    extract: (local, calendar) => calendar.field(local, 'month'),
    ofInterval: ({ months }, calendar) => signedRest(months, 12, calendar),
    truncate: startOfMonths(1),
  },
  week: {
    extract: (local, calendar) => calendar.plus(calendar.count(calendar.dayOfYear(thursday(local, calendar)), 7), 1),
    truncate: (local, calendar) => calendar.monday(local),
  },
  day: {
    extract: (local, calendar) => calendar.field(local, 'day'),
    ofInterval: ({ days }) => days,
    truncate: (local, calendar) => calendar.midnight(local),
  },
  hour: {
    extract: (local, calendar) => calendar.count(calendar.rest(local, DAY), HOUR),
    ofInterval: ({ micros }, calendar) => calendar.apply('roundToZero', micros, HOUR),
    unit: HOUR,
  },
  minute: {
    extract: (local, calendar) => calendar.count(calendar.rest(local, HOUR), MINUTE),
    ofInterval: ({ micros }, calendar) => calendar.apply('roundToZero', signedRest(micros, HOUR, calendar), MINUTE),
    unit: MINUTE,
  },
  second: secondsPart(SECOND, 6),
  millisecond: secondsPart(1000, 3),
  microsecond: secondsPart(1, 0),
  dow: { extract: (local, calendar) => calendar.rest(calendar.plus(calendar.daysSinceMonday(local), 1), 7) },
  isodow: { extract: (local, calendar) => calendar.plus(calendar.daysSinceMonday(local), 1) },
  doy: { extract: (local, calendar) => calendar.plus(calendar.dayOfYear(local), 1) },
  isoyear: { extract: (local, calendar) => calendar.field(thursday(local, calendar), 'year') },
  epoch: {
    extract: (moments, calendar) => calendar.times(moments, 1),
    // Each whole year is 365.25 days, and not twelve months of 30.
    ofInterval: (intervals, calendar) =>
      calendar.times(
        calendar.plus(
          lengthsOf(intervals, calendar),
          calendar.times(calendar.apply('roundToZero', intervals.months, 12), 5.25 * DAY),
        ),
        1,
      ),
    scale: 6,
  },
};

export const DATES: CallKernels<NumberVector> = {
  dateadd: (call, compile) => compile.numbers(dateaddAsSum(call)),
  extract({ args: [named, value] }, compile) {
    const name = constantOf(named) as string;
    const { extract, ofInterval, scale = 0 } = PARTS[name]!;
    if (value!.type.kind !== 'interval' || (name === 'epoch' && isElapsed(value!))) {
      const moments = compile.numbers(value!);
      const isShifted = value!.type.kind === 'instant' && name !== 'epoch';
      return (records) => {
        const [calendar, { values }] = [new Calendar(records), moments(records)];
        return {
          values: extract(isShifted ? calendar.convert(values, 'instant', 'timestamp') : values, calendar),
          scale,
        };
      };
    }
    const intervals = compileIntervals(value!, compile);
    return (records) => {
      const [calendar, given] = [new Calendar(records), intervals(records)];
      const zeros = calendar.times(given.micros, 0);
      const filled = (field: Vector | undefined): Vector => (field ? calendar.plus(field, zeros) : zeros);
      const whole = { months: filled(given.months), days: filled(given.days), micros: given.micros };
      return { values: ofInterval!(whole, calendar), scale };
    };
  },
  date_trunc({ type, args: [named, value] }, compile) {
    const { truncate, unit } = PARTS[constantOf(named) as string]!;
    const moments = compile.numbers(value!);
    const kind = type.kind as Moment['kind'];
    return (records) => {
      const [calendar, { values }] = [new Calendar(records), moments(records)];
      const local = calendar.convert(values, kind, 'timestamp');
      if (unit !== undefined) return wholes(calendar.minus(values, calendar.rest(local, unit)));
      return wholes(calendar.convert(truncate!(local, calendar), 'timestamp', kind));
    };
  },
  timezone({ type, args: [named, value] }, compile) {
    const [zone, moments] = [constantOf(named) as string, compile.numbers(value!)];
    return (records) => {
      const [calendar, { values }] = [new Calendar(records), moments(records)];
      if (type.kind === 'instant') return wholes(calendar.convert(values, 'timestamp', 'instant', zone));
      const instants = calendar.convert(values, value!.type.kind as Moment['kind'], 'instant');
      return wholes(calendar.convert(instants, 'instant', 'timestamp', zone));
    };
  },
};
