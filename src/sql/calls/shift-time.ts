import type { DataType } from '../../data/data-type.js';
import { Interval } from '../../data/value.js';
import type { Operand, Target } from '../operand.js';
import { comparable, convert } from '../render-cast.js';
import { localTime } from '../spell-value.js';

/** A sum or difference in which a date, time or interval takes part. */
export function shiftTime(operator: '+' | '-', left: Operand, right: Operand, type: DataType, target: Target): string {
  const { dialect } = target;
  const [start, amount] = [left.type.kind, right.type.kind];
  if (start === 'interval' && amount === 'interval') return `(${left.sql} ${operator} ${right.sql})`;
  if (start === 'interval' || start === 'integer' || (start === 'time' && amount === 'date')) {
    return shiftTime(operator, right, left, type, target);
  }
  const signed = operator === '+' ? right.sql : `(- ${right.sql})`;
  if (amount === 'integer') return dialect.addDays(left.sql, signed);
  if (start === 'date' && amount === 'time') return `(${left.sql} + ${right.sql})`;
  if (amount !== 'interval') {
    const [later, earlier] = comparable([left, right], target) as [string, string];
    return type.kind === 'integer' ? dialect.daysBetween(later, earlier) : dialect.intervalBetween(later, earlier);
  }
  const moment = convert(left, type, target);
  if (!(right.constant instanceof Interval) || start === 'time') return dialect.addInterval(moment, signed);
  const { months, days, micros } = right.constant;
  const sign = operator === '+' ? 1 : -1;
  // Months and days go by the local calendar, and the rest by the clock.
  let shifted = localTime(left, target);
  if (months !== 0) shifted = dialect.addMonths(shifted, sign * months);
  if (days !== 0) shifted = dialect.addInterval(shifted, dialect.interval(new Interval(0, sign * days, 0n)));
  shifted = months === 0 && days === 0 ? moment : convert({ sql: shifted, type: { kind: 'timestamp' } }, type, target);
  if (micros === 0n) return shifted;
  return dialect.addInterval(shifted, dialect.interval(new Interval(0, 0, BigInt(sign) * micros)));
}
