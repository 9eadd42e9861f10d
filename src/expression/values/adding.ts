import { Interval, MICROS_PER_DAY, Moment } from '../../data/value.js';
import { RowFault } from '../tree.js';
import { calculate } from './arithmetic.js';
import { familyOf, type Present, quoted } from './comparing.js';
import { negateInterval } from './intervals.js';
import { addInterval, convertMoment, momentAtLocal } from './moments.js';
import { isNumeric } from './numbers.js';

/** `+` and `-` over numbers, dates, times and intervals. */
export function addValues(operator: '+' | '-', a: Present, b: Present, timezone: string): Present {
  if (isNumeric(a) && isNumeric(b)) return calculate(operator, a, b);
  const result = operator === '+' ? (plus(a, b, timezone) ?? plus(b, a, timezone)) : minus(a, b, timezone);
  if (result !== undefined) return result;
  const text = [a, b].find((value) => typeof value === 'string');
  throw new RowFault(
    text === undefined
      ? `${familyOf(a)} ${operator} ${familyOf(b)} has no meaning`
      : `${quoted(text)} is not a number or a date`,
  );
}

function plus(a: Present, b: Present, timezone: string): Present | undefined {
  if (a instanceof Interval && b instanceof Interval) {
    return new Interval(a.months + b.months, a.days + b.days, a.micros + b.micros);
  }
  if (!(a instanceof Moment)) return undefined;
  if (b instanceof Interval) return addInterval(a, b, timezone);
  if (a.kind !== 'date') return undefined;
  if (typeof b === 'bigint') return momentAtLocal('date', a.micros + b * MICROS_PER_DAY, timezone);
  return b instanceof Moment && b.kind === 'time' ? new Moment('timestamp', a.micros + b.micros) : undefined;
}

function minus(a: Present, b: Present, timezone: string): Present | undefined {
  if (b instanceof Interval) return plus(a, negateInterval(b), timezone);
  if (typeof b === 'bigint') return plus(a, -b, timezone);
  if (!(a instanceof Moment && b instanceof Moment) || familyOf(a) !== familyOf(b)) return undefined;
  const kind = a.kind === 'instant' ? a.kind : b.kind === 'instant' ? b.kind : 'timestamp';
  const elapsed = convertMoment(a, kind, timezone).micros - convertMoment(b, kind, timezone).micros;
  const days = elapsed / MICROS_PER_DAY;
  return a.kind === 'date' && b.kind === 'date' ? days : new Interval(0, Number(days), elapsed % MICROS_PER_DAY);
}
