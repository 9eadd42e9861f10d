import { TIMESTAMP } from '../../expression/binding/types.js';
import { type CallForm, constantText, type Operand, type Target } from '../operand.js';
import { convert } from '../render-cast.js';
import { localTime } from '../spell-value.js';

const MINUTE = '60000000';
/** The parts that keep their fraction, and what a microsecond is in each. */
const FRACTIONAL: Readonly<Record<string, string>> = { second: '0.000001', millisecond: '0.001', microsecond: '1' };

function extract(part: string, value: Operand, target: Target): string {
  const { dialect } = target;
  const isSpan = value.type.kind === 'interval' || value.type.kind === 'time';
  const local = isSpan ? value.sql : localTime(value, target);
  if (part !== 'epoch' && !FRACTIONAL[part]) return dialect.extract(part, local);
  const utc = value.type.kind === 'instant' ? dialect.toLocal(value.sql, 'UTC') : local;
  const micros = isSpan ? dialect.intervalMicros(value.sql) : dialect.micros(utc);
  if (part === 'epoch') return `(${micros} * ${dialect.exactNumber(FRACTIONAL.second!)})`;
  const signed = dialect.remainder(micros, MINUTE);
  // Before 1970 the remainder is negative.
  const ofMinute = isSpan ? signed : dialect.remainder(`(${signed} + ${MINUTE})`, MINUTE);
  return `(${ofMinute} * ${dialect.exactNumber(FRACTIONAL[part]!)})`;
}

export const DATE_CALLS = {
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
} satisfies Record<string, CallForm>;
