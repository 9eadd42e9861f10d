import { civilFromMicros, microsOfDay } from '../calendar.js';
import type { MomentFields } from './moment-fields.js';

// Dates that are written as a count from some day. wasm/assembly/date-format.ts reads the usual ones alike.

const DAY_MILLIS = 86_400_000;
const SERIAL_OF_1970 = 25_569;
/** Excel treats 1900 as a leap year. This is the serial number of its 29 February. */
const FALSE_LEAP_DAY = 60;

export function parseEpochMillis(text: string): MomentFields | undefined {
  return /^-?\d{1,15}$/.test(text) ? fieldsAt(Number(text), 0) : undefined;
}

/** A spreadsheet's day number, in which 1 is 1900-01-01. Its fraction is rounded to milliseconds, as a cell's is. */
export function parseSerialDate(text: string): MomentFields | undefined {
  const [, whole, fraction = ''] = /^(\d{1,7})(?:[.,](\d+))?$/.exec(text) ?? [];
  const serial = Number(whole);
  if (!(serial > 0)) return undefined;
  if (serial === FALSE_LEAP_DAY) return { year: 1900, month: 2, day: 29 };
  const trillionths = Number(fraction.slice(0, 12).padEnd(12, '0'));
  const millis = Math.floor((trillionths * 864 + 5e6) / 1e7);
  const fields = fieldsAt((serial + Number(serial < FALSE_LEAP_DAY) - SERIAL_OF_1970) * DAY_MILLIS + millis, undefined);
  return fields && fraction === '' ? { ...fields, clock: undefined } : fields;
}

function fieldsAt(millis: number, offset: number | undefined): MomentFields | undefined {
  const micros = BigInt(millis) * 1000n;
  const { year, month, day } = civilFromMicros(micros);
  return year > 9999 ? undefined : { year, month, day, clock: { micros: Number(microsOfDay(micros)), offset } };
}
