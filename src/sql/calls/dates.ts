import { BIGINT, type DataType } from '../../data/data-type.js';
import { Interval } from '../../data/value.js';
import { TIMESTAMP } from '../../expression/binding/types.js';
import { STEPS } from '../../expression/values/date-parts.js';
import { asInteger, type CallRenderer, cast, constantText, type Operand, type SqlTarget } from '../operand.js';
import { comparable, convert } from '../render-cast.js';
import { localTime } from '../render-value.js';

const MINUTE = '60000000';
/** The parts that keep their fraction, and what a microsecond is in each. */
const FRACTIONAL: Readonly<Record<string, string>> = { second: '0.000001', millisecond: '0.001', microsecond: '1' };

function extract(part: string, value: Operand, target: SqlTarget): string {
  const { dialect } = target;
  const isInterval = value.type.kind === 'interval';
  const isSpan = isInterval || value.type.kind === 'time';
  const local = isSpan ? value.sql : localTime(value, target);
  if (part !== 'epoch' && !FRACTIONAL[part])
    return isInterval ? dialect.extractFromInterval(part, local) : dialect.extract(part, local);
  const utc = value.type.kind === 'instant' ? dialect.toLocal(value.sql, 'UTC') : local;
  const micros = isInterval ? dialect.intervalMicros(local) : isSpan ? dialect.timeMicros(local) : dialect.micros(utc);
  if (part === 'epoch') return `(${micros} * ${dialect.exactNumber(FRACTIONAL.second!)})`;
  const signed = dialect.remainder(micros, MINUTE);
  // Before 1970 the remainder is negative.
  const ofMinute = isSpan ? signed : dialect.remainder(`(${signed} + ${MINUTE})`, MINUTE);
  return `(${ofMinute} * ${dialect.exactNumber(FRACTIONAL[part]!)})`;
}

export const DATE_CALLS = {
  dateadd([part, given, moment], target, type) {
    const { dialect } = target;
    const step = STEPS.get(constantText(part, 'a date part'))!;
    const count = step.micros === 0n ? asInteger(given!, target) : cast(given!.sql, BIGINT, target);
    const amount = `(${dialect.interval(step)} * ${count})`;
    if (step.micros !== 0n) return dialect.addInterval(convert(moment!, type, target), amount);
    // Months and days go by the local calendar.
    const local = localTime(moment!, target);
    const sql = step.months
      ? dialect.addMonths(local, `${count} * ${step.months}`)
      : dialect.addInterval(local, amount);
    return convert({ sql, type: TIMESTAMP }, type, target);
  },
  extract: ([part, value], target) => extract(constantText(part, 'a date part'), value!, target),
  date_trunc([part, value], target, type) {
    const sql = target.dialect.truncateTime(constantText(part, 'a date part'), localTime(value!, target));
    return convert({ sql, type: TIMESTAMP }, type, target);
  },
  timezone([given, value], target) {
    const zone = constantText(given, 'a time zone');
    if (value!.type.kind === 'timestamp') return target.dialect.toInstant(value!.sql, zone);
    return target.dialect.toLocal(convert(value!, { kind: 'instant' }, target), zone);
  },
} satisfies Record<string, CallRenderer>;

/** A sum or difference in which a date, time or interval takes part. */
export function shiftTime(
  operator: '+' | '-',
  left: Operand,
  right: Operand,
  type: DataType,
  target: SqlTarget,
): string {
  const { dialect } = target;
  const [start, amount] = [left.type.kind, right.type.kind];
  if (start === 'interval' && amount === 'interval') return `(${left.sql} ${operator} ${right.sql})`;
  if (start === 'interval' || start === 'integer' || (start === 'time' && amount === 'date')) {
    return shiftTime(operator, right, left, type, target);
  }
  const signed = operator === '+' ? right.sql : `(- ${right.sql})`;
  if (amount === 'integer') return dialect.addDays(left.sql, signed);
  if (start === 'date' && amount === 'time') return dialect.atTime(left.sql, right.sql);
  if (amount !== 'interval') {
    const [later, earlier] = comparable([left, right], target) as [string, string];
    return type.kind === 'integer' ? dialect.daysBetween(later, earlier) : dialect.intervalBetween(later, earlier);
  }
  const moment = convert(left, type, target);
  if (start === 'time') return dialect.addToTime(moment, signed);
  if (!(right.constant instanceof Interval)) {
    const calendar = type.kind === 'instant' && dialect.calendarPart?.(signed);
    if (!calendar) return dialect.addInterval(moment, signed);
    const moved = convert(
      { sql: dialect.addInterval(localTime(left, target), calendar), type: TIMESTAMP },
      type,
      target,
    );
    // An hour that the clocks repeat would not come back from local time as it was.
    const day = `(CASE WHEN ${calendar} = ${dialect.interval(new Interval(0, 0, 0n))} THEN ${moment} ELSE ${moved} END)`;
    return dialect.addInterval(day, `(${signed} - ${calendar})`);
  }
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
