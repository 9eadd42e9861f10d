import { UNUSUAL } from '../../data/batch.js';
import { Interval, type Moment } from '../../data/value.js';
import { isDateLike } from '../../expression/binding/types.js';
import type { Typed } from '../../expression/tree.js';
import { kernels } from '../../wasm/heap.js';
import { toNumber } from '../records/number-reading.js';
import type { Records } from '../records/records.js';
import { Calendar, DAY } from './calendar.js';
import type { Compiler, Kernel } from './kernel.js';
import { chooseNumbers, numbersToTruths, wholes } from './numbers.js';

/** The three fields of some intervals. One that is absent is zero. NULL and `UNUSUAL` show in `micros`. */
export interface Intervals {
  readonly months?: Float64Array | undefined;
  readonly days?: Float64Array | undefined;
  readonly micros: Float64Array;
}

const MAX_FIELD = 2 ** 31;

/** The time from one date, timestamp or time of day to another. */
export function isElapsed(node: Typed): node is Typed & { kind: 'call' } {
  const isDifference = node.kind === 'call' && node.name === '-' && node.type.kind === 'interval';
  return isDifference && node.args.every(({ type }) => isDateLike(type) || ['time', 'untyped'].includes(type.kind));
}

/** It takes constants, differences, and their sums and whole multiples. Any other interval is unsure. */
export function compileIntervals(node: Typed, compile: Compiler): Kernel<Intervals> {
  if (node.kind === 'constant' && node.value instanceof Interval) {
    const { months, days, micros } = node.value;
    return ({ length, temporary }) => ({
      months: months === 0 ? undefined : temporary.filledNumbers(length, months),
      days: days === 0 ? undefined : temporary.filledNumbers(length, days),
      micros: temporary.filledNumbers(length, toNumber(micros, 0)),
    });
  }
  if (isElapsed(node)) {
    const elapsed = compile.numbers(node);
    return (records) => {
      const [calendar, { values }] = [new Calendar(records), elapsed(records)];
      const days = calendar.apply('roundToZero', values, DAY);
      return { days, micros: calendar.minus(values, calendar.times(days, DAY)) };
    };
  }
  return (node.kind === 'call' && calculation(node.name, node.args, compile)) || unsure;
}

const unsure: Kernel<Intervals> = ({ length, temporary }) => ({ micros: temporary.filledNumbers(length, UNUSUAL) });

function calculation(name: string, [a, b]: readonly Typed[], compile: Compiler): Kernel<Intervals> | undefined {
  if (!['negate', '*', '+', '-'].includes(name) || a?.type.kind !== 'interval') return undefined;
  const left = compileIntervals(a, compile);
  if (b === undefined) return (records) => negate(left(records), records);
  if (name === '*') {
    const factors = compile.floats(b);
    return (records) => multiply(left(records), factors(records).values, records);
  }
  const right = compileIntervals(b, compile);
  return (records) => {
    const calendar = new Calendar(records);
    const [x, y] = [left(records), name === '-' ? negate(right(records), records) : right(records)];
    const sum = (p?: Float64Array, q?: Float64Array): Float64Array | undefined =>
      p && q ? calendar.times(calendar.plus(p, q), 1) : (p ?? q);
    return { months: sum(x.months, y.months), days: sum(x.days, y.days), micros: sum(x.micros, y.micros)! };
  };
}

export function negate(intervals: Intervals, records: Records): Intervals {
  return multiply(intervals, records.temporary.filledNumbers(records.length, -1), records);
}

/** A fraction of a month or a day carries over to the next field, which is left to the exact evaluator. */
function multiply({ months, days, micros }: Intervals, factors: Float64Array, records: Records): Intervals {
  const calendar = new Calendar(records);
  const whole = calendar.apply('divideEvenly', factors, records.temporary.filledNumbers(records.length, 1));
  let product = calendar.apply('multiplyNumbers', micros, whole);
  const scaled = (field?: Float64Array): Float64Array | undefined => {
    if (field === undefined) return undefined;
    const values = calendar.apply('multiplyNumbers', field, whole);
    kernels()!.markOutside(values.byteOffset, values.length, -MAX_FIELD, MAX_FIELD);
    product = calendar.plus(product, calendar.times(values, 0));
    return values;
  };
  return { months: scaled(months), days: scaled(days), micros: product };
}

/** A month counts as 30 days, as it does when intervals are compared. */
export function lengthsOf({ months, days, micros }: Intervals, calendar: Calendar): Float64Array {
  const withDays = days ? calendar.plus(micros, calendar.times(days, DAY)) : micros;
  return calendar.times(months ? calendar.plus(withDays, calendar.times(months, 30 * DAY)) : withDays, 1);
}

/** As `addInterval` does. */
export function addIntervals(
  moments: Float64Array,
  kind: Moment['kind'],
  { months, days, micros }: Intervals,
  records: Records,
): Float64Array {
  const calendar = new Calendar(records);
  if (kind === 'time') return calendar.rest(calendar.plus(moments, micros), DAY);
  const onWallClock = (start: Float64Array, kernel: 'addMonths' | 'addMicros', by: Float64Array): Float64Array => {
    if (kind !== 'instant') return calendar.apply(kernel, start, by);
    const moved = calendar.apply(kernel, calendar.convert(start, kind, 'timestamp'), by);
    // An instant in a repeated hour would not survive the trip to the wall clock and back.
    const moves = numbersToTruths(wholes(by), records.temporary);
    const instants = wholes(calendar.convert(moved, 'timestamp', kind));
    return chooseNumbers(moves, instants, wholes(start), records.temporary).values;
  };
  let result = moments;
  if (months) result = onWallClock(result, 'addMonths', months);
  if (days) result = onWallClock(result, 'addMicros', calendar.times(days, DAY));
  return calendar.plus(result, micros);
}
